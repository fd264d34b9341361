//! The end that is given the code. It sends each frame until the host has answered it.

use core::time::Duration;

use super::wire::{CIPHERTEXT_BYTES, Greeting, Step, join_frame};
use super::work::{Progress, Task};
use super::{Pairer, PairingError, Stage};
use crate::wire::join;
use crate::{Dropped, Frame, Role};

impl Pairer {
    pub(super) fn handle_as_guest(&mut self, now: Duration, frame: &[u8]) -> Result<(), Dropped> {
        match self.stage {
            Stage::Greeting => self.handle_welcome(frame),
            Stage::Step(number) => self.handle_ack(now, number, frame),
            Stage::Lingering(_) | Stage::Finished => Err(Dropped::Unexpected),
        }
    }

    pub(super) fn continue_as_guest(
        &mut self,
        now: Duration,
        progress: Result<Progress, PairingError>,
    ) {
        match (progress, self.stage) {
            (Ok(Progress::Begun(share, key)), _) => {
                self.kem_buffer = key;
                self.send(now, join_frame(&self.sid, &share));
            }
            (Ok(Progress::Agreed(agreement)), _) => {
                self.agreement = Some(agreement);
                self.ask(now, 0);
                if !self.channel().verify_welcome(&self.heard) {
                    // The first STEP goes out all the same: its bad tag is how the host finds out.
                    self.result = Some(Err(PairingError::WrongCode));
                    self.advance(now, Stage::Lingering(0));
                }
            }
            (Ok(Progress::Decapsulated(secret)), Stage::Step(number)) => {
                self.kem_secret = secret;
                self.ask(now, number + 1);
            }
            (other, _) => self.fail(other.err().unwrap_or(PairingError::BadKey)),
        }
    }

    fn handle_welcome(&mut self, frame: &[u8]) -> Result<(), Dropped> {
        let Greeting { version, sid, share } = Greeting::parse(Role::Responder, frame)?;
        if sid != self.sid {
            return Err(Dropped::Unexpected);
        }
        self.send_at = None;
        match share {
            Some(share) => self.queue(Task::Agree(sid, Role::Initiator, share)),
            None => self.fail(PairingError::Version(version)),
        }
        Ok(())
    }

    fn handle_ack(&mut self, now: Duration, number: u8, frame: &[u8]) -> Result<(), Dropped> {
        let content = self.channel().open(Role::Responder, number, frame)?;
        match Step::at(number) {
            Step::Names => self.set_peer_name(&content),
            Step::Ciphertext(range) if range.len() != content.len() => {
                return Err(Dropped::Malformed);
            }
            Step::Ciphertext(range) => {
                self.kem_buffer[range.clone()].copy_from_slice(&content);
                if range.end == CIPHERTEXT_BYTES {
                    self.send_at = None;
                    self.queue(Task::Decapsulate(self.kem_buffer));
                    return Ok(());
                }
            }
            Step::Check => self.finish(Some(Ok(self.paired(true)))),
            Step::Key(_) | Step::Goodbye => {}
        }
        self.ask(now, number + 1);
        Ok(())
    }

    fn ask(&mut self, now: Duration, number: u8) {
        let content: Frame = match Step::at(number) {
            Step::Names => join(&[self.name.as_bytes()]),
            Step::Key(range) => join(&[&self.kem_buffer[range]]),
            Step::Check => join(&[&self.derive(b"check").0]),
            Step::Ciphertext(_) | Step::Goodbye => Frame::new(),
        };
        self.send(now, self.channel().seal(Role::Initiator, number, &content));
        if self.stage != Stage::Finished {
            self.advance(now, Stage::Step(number));
        }
    }
}
