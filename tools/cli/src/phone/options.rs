//! The arguments that `call` and `listen` share.

use anyhow::Result;
use gaussip::args::{self, Codec, Force, Json};
use gaussip::link::Link;
use gaussip::tap::Tap;
use gaussip_node::{Config, Plan, Settings};

use super::ends::Ends;
use super::{Contacts, Phone, Sound};

#[derive(Clone, Debug, clap::Args)]
pub(crate) struct CallOptions {
    #[command(flatten)]
    pub(crate) ends: Ends,

    #[command(flatten)]
    link: args::Link,

    #[command(flatten)]
    force: Force,

    #[command(flatten)]
    pub(crate) json: Json,

    #[command(flatten)]
    codec: Codec,
}

impl CallOptions {
    pub(crate) fn plan(&self) -> Result<Plan> {
        self.link.plan(&self.codec)
    }

    /// The settings that were asked for, unless they are just the defaults.
    pub(crate) fn chosen_settings(&self) -> Result<Option<Settings>> {
        let usual = self.link.talker.usual_settings()?;
        Ok(Some(self.plan()?.settings()).filter(|&chosen| chosen != usual))
    }

    /// A phone on `link` with every file and device checked. `adjust` has the last word on the
    /// node's configuration.
    pub(crate) fn phone(
        &self,
        link: Box<dyn Link>,
        contacts: Contacts,
        adjust: impl FnOnce(Config) -> Config,
    ) -> Result<Phone> {
        let (capture, keylog) = (self.link.capture.as_deref(), self.link.keylog.as_deref());
        let config = link.config(self.ends.output().path().is_some());
        let config = Config { secrecy: self.link.secrecy(), log_keys: keylog.is_some(), ..config };
        let input = self.ends.input();
        let tap = Tap::create(capture, keylog, config.medium, self.force, input.path().as_slice())?;
        Phone::new(
            link,
            adjust(config),
            contacts,
            Sound::check(&self.ends, self.link.talker.aim()?, self.force)?,
            tap,
        )
    }
}
