//! What the board's settings mean to each part.

use gaussip_array::{Choice, Circle, Focus, Layout, Order};
use gaussip_console::{Input, Refusal, Settings};
use gaussip_crypto::Secrecy;
use gaussip_driver::{AudioInput, AudioSettings, Bus, Clock, Pin, SampleRate, Spi};
use gaussip_mac::TICK;
use gaussip_mrf24j40::{Mrf24j40, TxPower};
use gaussip_node::{Config, Medium, Plan};
use gaussip_rbf::{ClassicShape, Profile};

use crate::live::{Aim, STEERING_TIME, TIMING};

pub(crate) type BoardRadio<B> = Mrf24j40<Spi<B>, Clock<B>, Pin<B>, Pin<B>>;

pub(crate) fn radio<B: Bus>(
    spi: Spi<B>,
    [reset, wake]: [Pin<B>; 2],
    clock: Clock<B>,
    settings: &Settings,
) -> BoardRadio<B> {
    let power = TxPower::attenuated(10 * u16::from(settings.power_db.unsigned_abs()));
    Mrf24j40::new(spi, clock, gaussip_mrf24j40::Config { power, ..Default::default() })
        .with_reset_pin(reset)
        .with_wake_pin(wake)
}

pub(crate) fn audio_settings(settings: &Settings) -> AudioSettings {
    let input = match settings.input {
        Input::Microphone => AudioInput::Microphone { boost: settings.boost },
        Input::Line | Input::Array => AudioInput::Line { gain_db: settings.gain_db },
    };
    AudioSettings { rate: SampleRate::of(settings.profile), input, volume_db: settings.volume_db }
}

/// The chip has an adjustable amplifier for the line only.
pub(crate) fn digital_gain(settings: &Settings) -> f32 {
    match settings.input {
        Input::Microphone | Input::Array => libm::powf(10.0, f32::from(settings.gain_db) / 20.0),
        Input::Line => 1.0,
    }
}

/// `None` unless the input is the array.
pub(crate) fn aim(settings: &Settings) -> Result<Option<Aim>, Refusal> {
    let circle = Circle::new(settings.radius_mm, Order::default()).map_err(Refusal::failed)?;
    let choice = settings.talker_deg.map_or(Choice::Loudest, |deg| Choice::Bearing(deg.into()));
    Ok((settings.input == Input::Array).then_some((Layout::Circle(circle), choice)))
}

pub(crate) fn node_config(settings: &Settings) -> Config {
    let usual = Config::new(Medium::Radio { pinned: settings.channel });
    Config {
        secrecy: if settings.plaintext { Secrecy::Plaintext } else { Secrecy::Sealed },
        log_keys: crate::IS_DEBUG_BUILD,
        auto_answer: true,
        dial_timeout: usual.dial_timeout.filter(|_| !settings.call_at_start),
        timing: TIMING,
        ..usual
    }
}

pub(crate) fn call_plan(settings: &Settings, probe: bool) -> Result<Plan, Refusal> {
    let Settings { profile, kbit_s, delay_ms, one_way, .. } = *settings;
    let input_delay_ms = match (aim(settings)?, profile) {
        (None, Profile::Speech | Profile::Music) => 0,
        // The gateware hands over a frame's weights one frame later.
        (None, Profile::Classic(ClassicShape::PUBLISHED)) => TICK.as_millis() as u8,
        (None, Profile::Classic(_)) => {
            return Err(Refusal::failed("a board keeps up with the published network only"));
        }
        (Some(_), Profile::Speech) => Focus::DELAY_MS + STEERING_TIME.as_millis() as u8,
        (Some(_), _) => {
            return Err(Refusal::failed("the array gives speech; change --input or --profile"));
        }
    };
    let call = gaussip_node::Settings { profile, kbit_s, delay_ms, input_delay_ms, one_way, probe };
    call.plan().map_err(Refusal::failed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_network_that_would_overrun_the_tick_is_refused() {
        let plan = |shape| {
            call_plan(&Settings { profile: Profile::Classic(shape), ..Settings::default() }, false)
        };
        assert!(plan(ClassicShape::PUBLISHED).is_ok());
        assert!(plan(ClassicShape { cycles: 100, ..ClassicShape::PUBLISHED }).is_err());
    }
}
