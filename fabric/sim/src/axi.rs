//! An AXI4-Lite master on the core's pins.

use crate::circuit::Circuit;

/// A transaction that takes this many cycles has hung, even with stalls.
const PATIENCE: u32 = 200;

/// An AXI response other than OKAY.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AxiError {
    /// SLVERR: the register does not take this access.
    Slave,
    /// DECERR: no register is there.
    Decode,
}

fn response(code: u8) -> Result<(), AxiError> {
    match code {
        0b00 => Ok(()),
        0b10 => Err(AxiError::Slave),
        0b11 => Err(AxiError::Decode),
        _ => panic!("AXI4-Lite has no exclusive accesses"),
    }
}

/// A write: its address, data and byte strobes.
pub(crate) type Write = (u16, u32, u8);

/// What came back on the read channel and on the write channel.
pub(crate) type Responses = (Result<u32, AxiError>, Result<(), AxiError>);

impl Circuit {
    /// Runs a read, a write or both at once. A channel that is not used reports success.
    pub(crate) fn transact(&mut self, read: Option<u16>, write: Option<Write>) -> Responses {
        let (mut reading, mut writing) = (read.is_some(), write.is_some());
        let (mut read_address, mut write_address, mut write_data) = (read, write, write);
        let mut responses = (Ok(0), Ok(()));
        for _ in 0..PATIENCE {
            if !reading && !writing {
                self.disturb();
                self.run_cycles(self.setup.latency_cycles);
                return responses;
            }
            if let Some(address) = read_address.take_if(|_| self.willing()) {
                (self.inputs.arvalid, self.inputs.araddr) = (true, address);
            }
            if let Some((address, ..)) = write_address.take_if(|_| self.willing()) {
                (self.inputs.awvalid, self.inputs.awaddr) = (true, address);
            }
            if let Some((_, data, strobes)) = write_data.take_if(|_| self.willing()) {
                (self.inputs.wvalid, self.inputs.wdata, self.inputs.wstrb) = (true, data, strobes);
            }
            (self.inputs.rready, self.inputs.bready) = (self.willing(), self.willing());

            let (ours, theirs) = (self.inputs, self.outputs);
            let read_taken = reading && read_address.is_none() && !ours.arvalid;
            let write_sent = write_address.or(write_data).is_none();
            let write_taken = writing && write_sent && !ours.awvalid && !ours.wvalid;
            assert!(read_taken || !theirs.rvalid, "read data without a request");
            assert!(write_taken || !theirs.bvalid, "a write response without a request");
            if theirs.rvalid && ours.rready {
                (reading, responses.0) = (false, response(theirs.rresp).map(|()| theirs.rdata));
            }
            if theirs.bvalid && ours.bready {
                (writing, responses.1) = (false, response(theirs.bresp));
            }
            self.handshake();
        }
        panic!("the bus hangs at {read:x?} {write:x?}");
    }

    fn willing(&mut self) -> bool {
        !self.setup.stalls || self.random.bool()
    }

    /// Runs a cycle, and withdraws what the core has taken.
    fn handshake(&mut self) {
        let before = self.outputs;
        self.step();
        // A core that reads a payload after its handshake must not get away with it.
        if before.arready && self.inputs.arvalid {
            (self.inputs.arvalid, self.inputs.araddr) = (false, !self.inputs.araddr);
        }
        if before.awready && self.inputs.awvalid {
            (self.inputs.awvalid, self.inputs.awaddr) = (false, !self.inputs.awaddr);
        }
        if before.wready && self.inputs.wvalid {
            (self.inputs.wvalid, self.inputs.wdata) = (false, !self.inputs.wdata);
        }
        if before.rvalid && !self.inputs.rready {
            assert!(self.outputs.rvalid && self.outputs.rdata == before.rdata, "read data moved");
        }
        if before.bvalid && !self.inputs.bready {
            assert!(self.outputs.bvalid, "a write response was withdrawn");
        }
    }
}
