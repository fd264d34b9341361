//! Signal levels in the chip's units and in decibels.

/// The RSSI value for each dBm from [`WEAKEST_DBM`] up (data sheet, table 3-8).
const RSSI_BY_DBM: [u8; 56] = [
    0, 1, 2, 5, 9, 13, 18, 23, 27, 32, 37, 43, 48, 53, 58, 63, 68, 73, 78, 83, 89, 95, 100, 107,
    111, 117, 121, 125, 129, 133, 138, 143, 148, 153, 159, 165, 170, 176, 183, 188, 193, 198, 203,
    207, 212, 216, 221, 225, 228, 233, 239, 245, 250, 253, 254, 255,
];
const WEAKEST_DBM: i8 = -90;

/// The fine steps of attenuation, in tenths of a decibel. Each coarse step adds 10 dB.
const FINE_STEPS: [u16; 8] = [0, 5, 12, 19, 28, 37, 49, 63];

/// The output power, as one of 32 steps below the module's maximum (0 dBm for the MA module).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TxPower {
    step: u8,
}

impl TxPower {
    /// No attenuation.
    pub const MAX: Self = Self { step: 0 };
    /// 36.3 dB below the maximum.
    pub const MIN: Self = Self { step: 31 };

    /// The strongest step that is at least `tenths_db` below the maximum, else [`Self::MIN`].
    pub fn attenuated(tenths_db: u16) -> Self {
        (0..Self::MIN.step)
            .map(|step| Self { step })
            .find(|power| power.attenuation_tenths_db() >= tenths_db)
            .unwrap_or(Self::MIN)
    }

    /// How far this is below the maximum.
    pub fn attenuation_tenths_db(self) -> u16 {
        100 * u16::from(self.step / 8) + FINE_STEPS[usize::from(self.step % 8)]
    }

    pub(crate) fn to_register(self) -> u8 {
        self.step << 3
    }

    #[cfg(feature = "model")]
    pub(crate) fn from_register(value: u8) -> Self {
        Self { step: value >> 3 }
    }
}

pub(crate) fn rssi_to_dbm(rssi: u8) -> i8 {
    WEAKEST_DBM + RSSI_BY_DBM.partition_point(|&value| value < rssi) as i8
}

pub(crate) fn dbm_to_rssi(dbm: i8) -> u8 {
    let above_weakest = dbm.saturating_sub(WEAKEST_DBM).max(0) as usize;
    RSSI_BY_DBM.get(above_weakest).copied().unwrap_or(u8::MAX)
}
