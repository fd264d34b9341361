use core::time::Duration;

/// A rule that the host broke, and when.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("at {at:?}: {rule}")]
pub struct Violation {
    /// On the chip's time line.
    pub at: Duration,
    /// What was done wrong.
    pub rule: Rule,
}

/// A way to break the data sheet's rules, or to rely on what it does not promise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each message is the documentation")]
pub enum Rule {
    #[error("SPI was used during reset, or within 2 ms of it")]
    AccessDuringReset,
    #[error("the SPI clock is above 10 MHz")]
    ClockTooFast,
    #[error("chip select rose before the data byte")]
    IncompleteAccess,
    #[error("a burst went over registers, or past the end of a FIFO")]
    BurstOutsideFifo,
    #[error("address {0:#05x} is reserved, or was written although it is read-only")]
    BadAddress(u16),
    #[error("register {register:#05x} must not be set to {value:#04x}")]
    BadValue { register: u16, value: u8 },
    #[error("the radio was used before register {0:#05x} had its start-up value")]
    NotInitialised(u16),
    #[error("the radio was used without an RF reset after start-up, waking or a channel change")]
    NoRfReset,
    #[error("the radio was used within 192 µs of an RF reset or 2 ms of waking")]
    NotSettled,
    #[error("the radio was used before the baseband was set and reset for its bit rate")]
    NoBasebandReset,
    #[error("the radio was used while asleep")]
    Asleep,
    #[error("sleep began without IMMWAKE or without a power management reset")]
    UnpreparedSleep,
    #[error("the TX FIFO, trigger, RF section or RSSI was used during a transmission")]
    Busy,
    #[error("a frame of {0} bytes was triggered; 3 to 125 are allowed")]
    FrameLength(u8),
    #[error("TXNACKREQ disagrees with the frame's ACK request bit")]
    AckRequestMismatch,
    #[error("the RX FIFO was read without RXDECINV")]
    ReadWhileListening,
    #[error("RSSI was read before RSSIRDY")]
    RssiNotReady,
    #[error("the AES engine was used, and erratum 2 says that it is sometimes wrong")]
    AesEngine,
}
