//! The report page, used as a person would use it.

use std::time::Duration;

use gaussip_inspect::{Report, inspect};
use serde_json::{Value, json};

use crate::bad_input::{HOSTILE, hostile_capture};
use crate::browser::Browser;
use crate::support::{CAPTURE, Frame, KEYS, frames, options, run, write};

fn page(name: &str, capture: &[u8], keys: Option<&str>) -> String {
    let mut report = Report::default();
    let summary = inspect(capture, &options(keys), |event| report.handle(&event)).unwrap();
    report.render(name, &summary)
}

/// One test, so that Chromium starts once.
#[test]
fn the_page_works_in_chromium() {
    let mut browser = Browser::start();
    browser.open(&page("call.pcapng", CAPTURE, Some(KEYS)));
    the_timeline_shows_each_outcome(&mut browser);
    the_table_filters(&mut browser);
    the_timeline_zooms_and_leads_the_table(&mut browser);
    the_player_holds_the_audio(&mut browser);

    browser.open(&page("stalled.pcapng", &stalled_call(), Some(KEYS)));
    a_stall_takes_its_time(&mut browser);

    browser.open(&page("sealed.pcapng", CAPTURE, None));
    assert_eq!(browser.evaluate("$('#player')"), Value::Null);
    the_table_filters(&mut browser);

    browser.open(&page(HOSTILE, &hostile_capture(), None));
    assert_eq!(browser.evaluate("document.images.length"), 0);
    assert_eq!(browser.evaluate("document.body.innerText.split('</script><img src=x').length"), 4);
    assert_eq!(browser.complaints, Vec::<Value>::new());
}

fn the_timeline_shows_each_outcome(browser: &mut Browser) {
    let missing = browser.evaluate(
        "{ const canvas = $('#timeline'), seen = new Set();
           const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
           for (let i = 0; i < data.length; i += 4) seen.add(data[i] << 16 | data[i + 1] << 8 | data[i + 2]);
           const colour = (name) => getComputedStyle(canvas).getPropertyValue(name).slice(1);
           return ['--good', '--fair', '--bad', '--violet', '--accent']
             .filter((name) => !seen.has(parseInt(colour(name), 16))); }",
    );
    assert_eq!(missing, json!([]));
}

/// The sample call on a network that holds its packets from 0.6 to 0.9 s.
fn stalled_call() -> Vec<u8> {
    let mut frames = frames();
    let [from, to] = [600, 900].map(|ms| frames[0].sighting.end + Duration::from_millis(ms));
    for Frame { sighting, .. } in &mut frames {
        sighting.rssi_dbm = None;
        sighting.end = if sighting.end > from { sighting.end.max(to) } else { sighting.end };
    }
    write(&frames)
}

fn a_stall_takes_its_time(browser: &mut Browser) {
    browser.mouse("#timeline", json!({ "type": "mouseMoved" }));
    browser.wait_for("/^0.[78]. s · concealed/.test($('#readout').innerText)");
}

fn the_table_filters(browser: &mut Browser) {
    assert_eq!(
        browser.evaluate("$('#page').textContent"),
        format!("1 to 25 of {}", frames().len())
    );
    assert_eq!(browser.evaluate("$('#packets tbody tr').cells[3].textContent"), "HELLO");
    browser.click("#problems");
    assert_eq!(browser.evaluate("$('#page').textContent"), "1 to 15 of 15");
    assert_eq!(browser.evaluate("$('#packets').innerText.includes('after 3 lost')"), true);
    browser.click("#problems");
    browser.click("#later");
    assert_eq!(browser.evaluate("$('#packets tbody td').textContent"), "26");
}

fn the_timeline_zooms_and_leads_the_table(browser: &mut Browser) {
    let range = "$('#range').textContent.split(' ').map(parseFloat)";
    let whole = browser.evaluate(range)[2].as_f64().unwrap();
    browser.mouse("#timeline", json!({ "type": "mouseWheel", "deltaX": 0, "deltaY": -600 }));
    browser.wait_for(&format!("{range}[0] > {whole} / 4"));
    browser.mouse("#timeline", json!({ "type": "mouseMoved" }));
    browser.wait_for("/ s · \\w+ · packet \\d+ · channel/.test($('#readout').innerText)");
    browser.click("#timeline");
    let time = browser.evaluate("Number($('#packets tbody tr').cells[1].textContent)");
    assert!((time.as_f64().unwrap() - whole / 2.0).abs() < 0.03, "{time} of {whole}");
    browser.click("#zoom-all");
    browser.wait_for(&format!("{range}[0] === 0"));
}

fn the_player_holds_the_audio(browser: &mut Browser) {
    browser.wait_for("$('#player').duration === 1.5");
    assert_eq!(browser.evaluate("$('#player').currentTime > 0.3"), true, "the click moved it");
    let audio = run(CAPTURE, Some(KEYS)).audio;
    let first = browser.evaluate("[...new Int16Array(Uint8Array.from(atob($('#samples').text), (c) => c.charCodeAt()).buffer, 0, 3000)]");
    assert_eq!(first, json!(audio[..3_000]));
    browser.evaluate("($('#player').muted = true, $('#player').play())");
    browser.wait_for("$('#player').ended");
}
