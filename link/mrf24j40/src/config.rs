use crate::{Error, TxPower, levels::dbm_to_rssi, registers::*};

const CHANNELS: core::ops::RangeInclusive<u8> = 11..=26;
/// The carrier sense threshold that the data sheet advises, in its place in `BBREG2`.
const CCACSTH: u8 = 0xE << 2;
/// A long interframe space of 31 symbols, to which the chip adds 9.
const MLIFS: u8 = 31 << 2;
/// The MC module exceeds the FCC's limits with less attenuation than 3.7 dB.
const MC_RFCON3_LIMIT: u8 = 0x28;

/// Every setting of the chip. The default is a standard 802.15.4 device with no address yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Config {
    /// The board that carries the chip.
    pub module: Module,
    /// 11 to 26.
    pub channel: u8,
    /// The output power.
    pub power: TxPower,
    /// The network that this device belongs to.
    pub pan_id: u16,
    /// This device's address within its network.
    pub short_address: u16,
    /// This device's EUI-64.
    pub extended_address: u64,
    /// This device's place in its network.
    pub role: Role,
    /// Which frames are received, by address and FCS.
    pub filter: Filter,
    /// Which frames are received, by type.
    pub frame_types: FrameTypes,
    /// Whether the chip acknowledges frames that ask for it. Turn it off to sniff.
    pub auto_ack: bool,
    /// How to wait for a clear channel; `None` sends at once.
    pub csma: Option<Csma>,
    /// What counts as a busy channel.
    pub cca: Cca,
    /// Microchip's 625 kbit/s mode, which both ends must use.
    pub turbo: bool,
    /// Whether a FIFO is moved in one transfer, a third of the time. The data sheet does not
    /// describe this, but the Linux and RIOT drivers rely on it.
    pub burst: bool,
    /// The interrupt line's polarity. It is a level, held until [`poll`](crate::Mrf24j40::poll).
    pub interrupt_active_high: bool,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            module: Module::Ma,
            channel: *CHANNELS.start(),
            power: TxPower::MAX,
            pan_id: 0xFFFF,
            short_address: 0xFFFF,
            extended_address: 0,
            role: Role::Device,
            filter: Filter::Addressed,
            frame_types: FrameTypes::All,
            auto_ack: true,
            csma: Some(Csma::default()),
            cca: Cca::default(),
            turbo: false,
            burst: true,
            interrupt_active_high: false,
        }
    }
}

impl Config {
    pub(crate) fn validate<E>(&self) -> Result<(), Error<E>> {
        if !CHANNELS.contains(&self.channel) {
            return Err(Error::Invalid("the channel must be 11 to 26"));
        }
        if self.csma.is_some_and(|csma| csma.min_exponent > 3 || csma.max_backoffs > 5) {
            return Err(Error::Invalid("CSMA-CA allows an exponent up to 3 and up to 5 backoffs"));
        }
        Ok(())
    }

    /// The settings that take effect as soon as they are written, except the addresses.
    pub(crate) fn registers(&self) -> [(Register, u8); 7] {
        let Csma { min_exponent, max_backoffs } = self.csma.unwrap_or_default();
        let backoff = min_exponent << MACMINBE_SHIFT | max_backoffs;
        let rfcon3_limit = bits_if(self.module == Module::Mc, MC_RFCON3_LIMIT);
        [
            (BBREG2, self.cca.mode as u8),
            (CCAEDTH, dbm_to_rssi(self.cca.threshold_dbm).saturating_add(1)),
            (TXMCR, if self.csma.is_some() { backoff } else { NOCSMA }),
            // By the data sheet's wording, NOCSMA needs GTSSWITCH in a network without beacons.
            (TXPEND, MLIFS | bits_if(self.csma.is_none(), GTSSWITCH)),
            (RXMCR, self.filter as u8 | self.role as u8 | bits_if(!self.auto_ack, NOACKRSP)),
            (SLPCON0, bits_if(self.interrupt_active_high, INTEDGE)),
            (RFCON3, self.power.to_register().max(rfcon3_limit)),
        ]
    }

    pub(crate) fn address_registers(&self) -> impl Iterator<Item = (Register, u8)> + use<> {
        let bytes = (self.pan_id.to_le_bytes().into_iter())
            .chain(self.short_address.to_le_bytes())
            .chain(self.extended_address.to_le_bytes());
        (PANIDL.0..).map(Register).zip(bytes)
    }

    pub(crate) fn rfcon0(&self) -> u8 {
        (self.channel - CHANNELS.start()) << 4 | RFOPT
    }
}

/// The board that carries the chip. An amplified module run as [`Module::Ma`] loses over 50 dB.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Module {
    /// The MRF24J40MA, as on the Pmod RF2, or a bare chip: no amplifiers.
    #[default]
    Ma,
    /// The MRF24J40MB, with power and low-noise amplifiers.
    Mb,
    /// The MRF24J40MC, whose amplifier has its own supply. It sends at least 3.7 dB below maximum.
    Mc,
    /// The MRF24J40MD or ME, with power and low-noise amplifiers.
    Md,
}

/// A device's place in its network.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Role {
    /// An ordinary member.
    Device = 0,
    /// A coordinator.
    Coordinator = COORD,
    /// The network's own coordinator, which also receives frames that name no destination.
    PanCoordinator = PANCOORD,
}

/// Which frames are received, by address and FCS.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Filter {
    /// Good frames for this device, and broadcasts.
    Addressed = 0,
    /// Every good frame.
    Promiscuous = PROMI,
    /// Damaged frames too; see [`Frame::fcs_is_good`](crate::Frame::fcs_is_good).
    Errors = ERRPKT,
}

/// Which frames are received, by type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum FrameTypes {
    /// Every type.
    All = 0,
    /// Beacons only.
    Beacon = BCNONLY,
    /// Data only.
    Data = DATAONLY,
    /// Commands only.
    Command = CMDONLY,
}

/// Unslotted CSMA-CA. On a busy channel the default gives up after at most 37.4 ms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Csma {
    /// 0 to 3. The first wait is up to 2^`min_exponent` - 1 periods of 320 µs.
    pub min_exponent: u8,
    /// 0 to 5: how often to wait again after finding the channel busy.
    pub max_backoffs: u8,
}

impl Default for Csma {
    fn default() -> Self {
        Self { min_exponent: 3, max_backoffs: 4 }
    }
}

/// Clear channel assessment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cca {
    /// What is sensed.
    pub mode: CcaMode,
    /// Energy above this is a busy channel. The chip tells -90 to -35 dBm apart.
    pub threshold_dbm: i8,
}

impl Default for Cca {
    fn default() -> Self {
        Self { mode: CcaMode::Energy, threshold_dbm: -69 }
    }
}

/// What makes a channel busy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum CcaMode {
    /// Any energy above the threshold.
    Energy = CCA_ENERGY,
    /// An 802.15.4 signal of any strength.
    Carrier = CCA_CARRIER | CCACSTH,
    /// An 802.15.4 signal above the threshold.
    CarrierAndEnergy = CCA_ENERGY | CCA_CARRIER | CCACSTH,
}
