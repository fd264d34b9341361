//! liblc3, through the functions of `lc3.h`.

use std::ffi::c_int;

use anyhow::Result;
use gaussip_rbf::Profile;
use libloading::Library;

use super::{State, checked, load, state};
use crate::codec::Codec;

const FRAME_US: c_int = 10_000;
const FORMAT_S16: c_int = 0;

type Query = unsafe extern "C" fn(c_int, c_int) -> c_int;
type Setup = unsafe extern "C" fn(c_int, c_int, c_int, *mut u128) -> *mut u128;
type Encode = unsafe extern "C" fn(*mut u128, c_int, *const i16, c_int, c_int, *mut u8) -> c_int;
type Decode = unsafe extern "C" fn(*mut u128, *const u8, c_int, c_int, *mut i16, c_int) -> c_int;

pub(crate) struct Lc3 {
    frame_samples: usize,
    lag_samples: usize,
    encoder: (Encode, State),
    decoder: (Decode, State),
    /// Keeps the functions loaded.
    _library: Library,
}

impl Lc3 {
    pub(crate) fn new(profile: Profile) -> Result<Self> {
        let library = load("LC3_LIB", "liblc3.so.0", "liblc3-0")?;
        let rate = profile.rate_hz() as c_int;
        // SAFETY: the types are the header's, and each state has the size that the library asks.
        unsafe {
            let query = |name| anyhow::Ok(library.get::<Query>(name)?(FRAME_US, rate));
            let setup = |size, name| {
                let mut state = state(query(size)?)?;
                library.get::<Setup>(name)?(FRAME_US, rate, 0, state.as_mut_ptr());
                anyhow::Ok(state)
            };
            let encoder = setup(b"lc3_encoder_size", b"lc3_setup_encoder")?;
            let decoder = setup(b"lc3_decoder_size", b"lc3_setup_decoder")?;
            Ok(Self {
                frame_samples: profile.frame_samples(),
                lag_samples: checked(query(b"lc3_delay_samples")?)?,
                encoder: (*library.get(b"lc3_encode")?, encoder),
                decoder: (*library.get(b"lc3_decode")?, decoder),
                _library: library,
            })
        }
    }
}

impl Codec for Lc3 {
    fn lag_samples(&self) -> usize {
        self.lag_samples
    }

    fn encode(&mut self, frame: &[i16], packet: &mut [u8]) -> Result<usize> {
        assert_eq!(frame.len(), self.frame_samples);
        let (encode, state) = (self.encoder.0, self.encoder.1.as_mut_ptr());
        let bytes = packet.len().try_into()?;
        // SAFETY: the state is set up, the frame is whole, and `bytes` is the packet's length.
        checked(unsafe {
            encode(state, FORMAT_S16, frame.as_ptr(), 1, bytes, packet.as_mut_ptr())
        })?;
        Ok(packet.len())
    }

    fn decode(&mut self, packet: &[u8], frame: &mut [i16]) -> Result<()> {
        assert_eq!(frame.len(), self.frame_samples);
        let (decode, state) = (self.decoder.0, self.decoder.1.as_mut_ptr());
        let bytes = packet.len().try_into()?;
        // SAFETY: as for `encode`.
        checked(unsafe {
            decode(state, packet.as_ptr(), bytes, FORMAT_S16, frame.as_mut_ptr(), 1)
        })?;
        Ok(())
    }
}
