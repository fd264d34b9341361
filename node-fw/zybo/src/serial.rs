//! The console's UART, with queues between it and the main loop.

use core::cell::RefCell;

use critical_section::Mutex;
use gaussip_console::{BAUD_RATE, Line};
use heapless::Deque;
use zynq7000_hal::clocks::IoClocks;
use zynq7000_hal::gpio::mio;
use zynq7000_hal::pac;
use zynq7000_hal::uart::{ClockConfig, Config, Rx, Tx, Uart};

static PORT: Mutex<RefCell<Option<Port>>> = Mutex::new(RefCell::new(None));

struct Port {
    rx: Rx,
    tx: Tx,
    received: Deque<u8, 2048>,
    to_send: Deque<u8, 4096>,
}

/// UART 1 on MIO 48 and 49, which the board's USB port leads to.
pub(crate) struct Serial(());

impl Serial {
    pub(crate) fn new(
        uart: pac::uart::MmioRegisters<'static>,
        pins: mio::Pins,
        clocks: &IoClocks,
    ) -> Self {
        let (clock, _error) =
            ClockConfig::new_autocalc_with_error(clocks, BAUD_RATE).expect("the UART has a clock");
        let config = Config::new_with_clk_config(clock);
        let (tx, rx) = Uart::new_with_mio_for_uart_1(uart, config, (pins.mio48, pins.mio49))
            .expect("these are UART 1's registers")
            .split();
        let port = Port { rx, tx, received: Deque::new(), to_send: Deque::new() };
        critical_section::with(|section| PORT.replace(section, Some(port)));
        Self(())
    }
}

impl Line for Serial {
    fn read(&mut self) -> Option<u8> {
        with_port(|port| port.received.pop_front()).flatten()
    }

    fn room(&self) -> usize {
        with_port(|port| port.to_send.capacity() - port.to_send.len()).unwrap_or(0)
    }

    fn write(&mut self, bytes: &[u8]) {
        with_port(|port| port.to_send.extend(bytes));
    }
}

/// Moves bytes between the queues and the UART, whose 64-byte FIFOs last 690 µs.
pub(crate) fn pump() {
    with_port(|port| {
        while !port.received.is_full()
            && let Ok(byte) = port.rx.read_fifo()
        {
            port.received.extend([byte]);
        }
        while port.to_send.front().is_some_and(|&byte| port.tx.write_fifo(byte).is_ok()) {
            port.to_send.pop_front();
        }
    });
}

fn with_port<R>(action: impl FnOnce(&mut Port) -> R) -> Option<R> {
    critical_section::with(|section| PORT.borrow_ref_mut(section).as_mut().map(action))
}
