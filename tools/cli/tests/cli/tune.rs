//! `tune`.

use serde_json::Value;

use crate::support::{Scratch, glide, snr_db};

#[test]
fn the_best_shape_sounds_as_tune_says_when_it_encodes() {
    let (scratch, spoken) = (Scratch::new(), glide(48_000, 6_000));
    scratch.write_wav("in.wav", 48_000, &spoken);
    let report = scratch.succeeds("tune in.wav --spacings 10,40 --divisors 1.25,5 --json");
    let report: Value = serde_json::from_str(&report).unwrap();
    let best = &report["trials"][0];
    assert_eq!(report["trials"].as_array().unwrap().len(), 4);
    assert_eq!((best["spacing"].as_u64(), best["width"].as_f64()), (Some(10), Some(8.0)));
    let curve = &best["cycle_errors_percent"];
    assert!(curve[9].as_f64().unwrap() < curve[0].as_f64().unwrap() / 5.0, "{curve}");

    scratch.succeeds("encode in.wav -o in.rbf --profile classic --spacing 10 --width 8");
    scratch.succeeds("decode in.rbf -o out.wav");
    let encoded_db = snr_db(&spoken, &scratch.read_wav("out.wav", 48_000));
    assert!((encoded_db - best["snr_db"].as_f64().unwrap()).abs() < 0.5, "{encoded_db}, {best}");
}

#[test]
fn the_default_search_covers_the_published_one_even_on_one_sample() {
    let scratch = Scratch::new();
    scratch.write_wav("<b>.wav", 48_000, &[9_000]);
    let table = scratch.succeeds("tune <b>.wav --html page.html");
    assert_eq!((table.lines().count(), table.matches("published").count()), (34, 1));
    let page = String::from_utf8(scratch.read("page.html")).unwrap();
    assert!(page.contains("<h1>&lt;b&gt;.wav</h1>") && page.contains("<polyline"));
    assert!(!page.contains("NaN") && !table.contains("NaN"));
}

#[test]
fn the_advice_repeats_the_training_that_was_chosen() {
    let scratch = Scratch::new();
    scratch.write_wav("in.wav", 48_000, &glide(48_000, 2_000));
    let table = scratch.succeeds("tune in.wav --spacings 20 --divisors 2 --nu 0.25 --cycles 3");
    let advice = "--spacing 20 --width 10 --nu 0.25000 --buffer 160 --cycles 3\n";
    assert!(table.ends_with(advice), "{table}");
}

#[test]
fn silence_and_impossible_shapes_are_named() {
    let scratch = Scratch::new();
    scratch.write_wav("in.wav", 48_000, &[0; 4_800]);
    scratch.fails("tune in.wav --html page.html", 1, "is silent");
    scratch.fails("tune in.wav --spacings 10,200", 2, "spacing of 200");
    assert_eq!(scratch.names(), ["in.wav"]);
}
