//! Quality with no loss, by bit rate.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use gaussip::args::Force;
use gaussip::terminal;
use gaussip_proto::frame_bytes;
use gaussip_rbf::Profile;
use plotters::prelude::*;

use crate::clips;
use crate::codec::{self, NAMES};
use crate::judge::Judge;
use crate::table::Table;

const SPEECH_KBIT_S: &[u8] = &[16, 24, 32, 48, 64];
const MUSIC_KBIT_S: &[u8] = &[32, 48, 64, 76];
const COLOURS: [RGBColor; 3] = [RGBColor(0, 114, 178), RGBColor(213, 94, 0), RGBColor(0, 158, 115)];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Clips of 3 to 30 seconds
    folder: PathBuf,

    /// Also draw the scores
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,

    #[command(flatten)]
    force: Force,
}

/// Each codec's mean score, then the share of clips on which each peer scores higher than gaussip.
pub(crate) fn run(profile: Profile, args: &Args) -> Result<String> {
    let target = args.plot.as_ref().map(|path| args.force.target(path, &[])).transpose()?;
    let clips = clips::read(&args.folder, profile)?;
    let rates = if profile == Profile::Speech { SPEECH_KBIT_S } else { MUSIC_KBIT_S };
    let mut judge = Judge::start(profile)?;
    let progress = terminal::progress("Scoring", Some((rates.len() * clips.len()) as u64));
    let columns = [&NAMES[..], &["Share of clips with LC3 ahead", "With Opus ahead"]].concat();
    let (mut table, mut curves) =
        (Table::new(judge.measure(), &columns), [const { Vec::new() }; 3]);
    for &kbit_s in rates {
        let (bytes, mut sums) = (frame_bytes(profile, kbit_s)?, [0.0; 5]);
        for clip in &clips {
            let mut scores = [0.0; 3];
            for (score, mut codec) in scores.iter_mut().zip(codec::all(profile, bytes)?) {
                let heard = codec::transmit(&mut *codec, profile, bytes, &clip.samples, |_| false)?;
                *score = judge.score(clip, &heard)?;
            }
            let [ours, lc3, opus] = scores;
            let figures = [ours, lc3, opus, (lc3 > ours).into(), (opus > ours).into()];
            sums.iter_mut().zip(figures).for_each(|(sum, figure)| *sum += figure);
            progress.inc(1);
        }
        let means = sums.map(|sum| sum / clips.len() as f64);
        table.push(format!("{kbit_s} kbit/s"), &means);
        curves.iter_mut().zip(means).for_each(|(curve, mean)| curve.push((kbit_s.into(), mean)));
    }
    if let Some(target) = target {
        let mut output = target.create()?;
        output.write_all(plot(judge.measure(), &curves)?.as_bytes())?;
        output.commit()?;
    }
    Ok(table.to_string())
}

/// Each curve holds the same rates, in rising order.
fn plot(measure: &str, curves: &[Vec<(i32, f64)>; 3]) -> Result<String> {
    let scores = || curves.iter().flatten().map(|&(_, score)| score);
    let (lowest, highest) = (scores().fold(5.0, f64::min), scores().fold(1.0, f64::max));
    let rates = curves[0][0].0 - 2..curves[0][curves[0].len() - 1].0 + 2;
    let mut svg = String::new();
    let canvas = SVGBackend::with_string(&mut svg, (440, 320)).into_drawing_area();
    canvas.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&canvas)
        .margin(12)
        .x_label_area_size(40)
        .y_label_area_size(56)
        .build_cartesian_2d(rates, lowest - 0.05..highest + 0.05)?;
    let font = ("sans-serif", 16);
    chart
        .configure_mesh()
        .light_line_style(TRANSPARENT)
        .label_style(font)
        .x_desc("kbit/s")
        .y_desc(measure)
        .draw()?;
    for ((curve, name), colour) in curves.iter().zip(NAMES).zip(COLOURS) {
        let style = colour.filled().stroke_width(2);
        chart
            .draw_series(LineSeries::new(curve.clone(), style).point_size(3))?
            .label(name)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style));
    }
    let mut legend = chart.configure_series_labels();
    legend
        .position(SeriesLabelPosition::LowerRight)
        .background_style(WHITE)
        .label_font(font)
        .draw()?;
    canvas.present()?;
    drop((chart, canvas));
    Ok(svg)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_plot_names_its_measure_and_each_codec() -> anyhow::Result<()> {
        let curves = [4.0, 3.2, 3.8].map(|score| vec![(16, score), (64, 4.6)]);
        let svg = super::plot("PESQ", &curves)?;
        assert!(super::NAMES.iter().chain(&["PESQ", "</svg>"]).all(|text| svg.contains(text)));
        Ok(())
    }
}
