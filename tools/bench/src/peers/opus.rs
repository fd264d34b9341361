//! libopus, through the functions of `opus.h`: constant bit rate, and the highest complexity.

use std::ffi::c_int;

use anyhow::Result;
use gaussip_rbf::Profile;
use libloading::Library;

use super::{State, checked, load, state};
use crate::codec::Codec;

const APPLICATION_VOIP: c_int = 2048;
const APPLICATION_AUDIO: c_int = 2049;
const SET_BITRATE: c_int = 4002;
const SET_VBR: c_int = 4006;
const SET_COMPLEXITY: c_int = 4010;
const SET_PACKET_LOSS_PERC: c_int = 4014;
const GET_LOOKAHEAD: c_int = 4027;

type Size = unsafe extern "C" fn(c_int) -> c_int;
type InitEncoder = unsafe extern "C" fn(*mut u128, i32, c_int, c_int) -> c_int;
type InitDecoder = unsafe extern "C" fn(*mut u128, i32, c_int) -> c_int;
type Control = unsafe extern "C" fn(*mut u128, c_int, ...) -> c_int;
type Encode = unsafe extern "C" fn(*mut u128, *const i16, c_int, *mut u8, i32) -> i32;
type Decode = unsafe extern "C" fn(*mut u128, *const u8, i32, *mut i16, c_int, c_int) -> c_int;

pub(crate) struct Opus {
    lag_samples: usize,
    encoder: (Encode, State),
    decoder: (Decode, State),
    /// Keeps the functions loaded.
    _library: Library,
}

impl Opus {
    /// `voip` for speech and `audio` for music. The encoder is told what loss to expect.
    pub(crate) fn new(profile: Profile, packet_bytes: usize, loss_percent: u8) -> Result<Self> {
        let library = load("OPUS_LIB", "libopus.so.0", "libopus0")?;
        let rate = profile.rate_hz() as i32;
        let application =
            if profile == Profile::Speech { APPLICATION_VOIP } else { APPLICATION_AUDIO };
        let settings = [
            (SET_BITRATE, 800 * c_int::try_from(packet_bytes)?),
            (SET_VBR, 0),
            (SET_COMPLEXITY, 10),
            (SET_PACKET_LOSS_PERC, loss_percent.into()),
        ];
        // SAFETY: the types are the header's, and each state has the size that the library asks.
        unsafe {
            let mut encoder = state(library.get::<Size>(b"opus_encoder_get_size")?(1))?;
            let mut decoder = state(library.get::<Size>(b"opus_decoder_get_size")?(1))?;
            let init = library.get::<InitEncoder>(b"opus_encoder_init")?;
            checked(init(encoder.as_mut_ptr(), rate, 1, application))?;
            let init = library.get::<InitDecoder>(b"opus_decoder_init")?;
            checked(init(decoder.as_mut_ptr(), rate, 1))?;
            let control = library.get::<Control>(b"opus_encoder_ctl")?;
            for (request, value) in settings {
                checked(control(encoder.as_mut_ptr(), request, value))?;
            }
            let mut lag: c_int = 0;
            checked(control(encoder.as_mut_ptr(), GET_LOOKAHEAD, &raw mut lag))?;
            Ok(Self {
                lag_samples: checked(lag)?,
                encoder: (*library.get(b"opus_encode")?, encoder),
                decoder: (*library.get(b"opus_decode")?, decoder),
                _library: library,
            })
        }
    }
}

impl Codec for Opus {
    fn lag_samples(&self) -> usize {
        self.lag_samples
    }

    fn encode(&mut self, frame: &[i16], packet: &mut [u8]) -> Result<usize> {
        let (encode, state) = (self.encoder.0, self.encoder.1.as_mut_ptr());
        let (samples, bytes) = (frame.len().try_into()?, packet.len().try_into()?);
        // SAFETY: the state is set up, and each buffer goes with its length.
        checked(unsafe { encode(state, frame.as_ptr(), samples, packet.as_mut_ptr(), bytes) })
    }

    fn decode(&mut self, packet: &[u8], frame: &mut [i16]) -> Result<()> {
        let (decode, state) = (self.decoder.0, self.decoder.1.as_mut_ptr());
        let (samples, bytes) = (frame.len().try_into()?, packet.len().try_into()?);
        // SAFETY: as for `encode`.
        checked(unsafe { decode(state, packet.as_ptr(), bytes, frame.as_mut_ptr(), samples, 0) })?;
        Ok(())
    }
}
