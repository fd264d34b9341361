//! The end that shows the code. It sends only in reply, and answers one share in its life.

use core::time::Duration;

use subtle::ConstantTimeEq;

use super::wire::{ENCAPSULATION_KEY_BYTES, Greeting, Step, version_frame};
use super::work::{Progress, Task};
use super::{Pairer, PairingError, Stage};
use crate::wire::join;
use crate::{Dropped, Frame, Role};

impl Pairer {
    pub(super) fn handle_as_host(&mut self, now: Duration, frame: &[u8]) -> Result<(), Dropped> {
        match self.stage {
            Stage::Step(number) | Stage::Lingering(number) if self.heard != frame => {
                self.handle_step(now, number, frame)
            }
            Stage::Step(_) | Stage::Lingering(_) => {
                self.send_at = Some(now);
                Ok(())
            }
            Stage::Greeting => self.handle_join(now, frame),
            Stage::Finished => Err(Dropped::Unexpected),
        }
    }

    pub(super) fn continue_as_host(
        &mut self,
        now: Duration,
        progress: Result<Progress, PairingError>,
    ) {
        match progress {
            Ok(Progress::Agreed(agreement)) => {
                self.agreement = Some(agreement);
                self.send(now, self.channel().welcome(&self.agreement().own));
                self.advance(now, Stage::Step(0));
            }
            Ok(Progress::Encapsulated(ciphertext, secret)) => {
                (self.kem_buffer, self.kem_secret) = (ciphertext, secret);
            }
            // Nothing was answered, so junk in place of a share does not spend the code.
            Err(PairingError::BadKey) if self.stage == Stage::Greeting => {}
            other => self.fail(other.err().unwrap_or(PairingError::BadKey)),
        }
    }

    fn handle_join(&mut self, now: Duration, frame: &[u8]) -> Result<(), Dropped> {
        let Greeting { sid, share, .. } = Greeting::parse(Role::Initiator, frame)?;
        self.sid = sid;
        match share {
            Some(share) => self.queue(Task::Agree(sid, Role::Responder, share)),
            None => self.send(now, version_frame(&sid)),
        }
        Ok(())
    }

    fn handle_step(&mut self, now: Duration, number: u8, frame: &[u8]) -> Result<(), Dropped> {
        let step = Step::at(number);
        let content = match self.channel().open(Role::Initiator, number, frame) {
            // This tag is the guest's one guess at the code.
            Err(Dropped::BadTag) if step == Step::Names => {
                self.fail(PairingError::WrongCode);
                return Ok(());
            }
            opened => opened?,
        };
        let mut reply = Frame::new();
        let mut next = Stage::Step(number + 1);
        match step {
            Step::Names => {
                self.set_peer_name(&content);
                reply = join(&[self.name.as_bytes()]);
            }
            Step::Key(range) if range.len() != content.len() => return Err(Dropped::Malformed),
            Step::Key(range) => {
                self.kem_buffer[range.clone()].copy_from_slice(&content);
                if range.end == ENCAPSULATION_KEY_BYTES {
                    self.queue(Task::Encapsulate(self.kem_buffer));
                }
            }
            Step::Ciphertext(range) => reply = join(&[&self.kem_buffer[range]]),
            Step::Check if content.ct_eq(&self.derive(b"check").0).into() => {
                self.result = Some(Ok(self.paired(true)));
                next = Stage::Lingering(number + 1);
            }
            Step::Check => self.fail(PairingError::BadKey),
            Step::Goodbye => self.finish(None),
        }
        if self.stage != Stage::Finished {
            self.send(now, self.channel().seal(Role::Responder, number, &reply));
            self.advance(now, next);
        }
        Ok(())
    }
}
