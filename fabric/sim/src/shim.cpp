// The C interface of the Verilated core. rtl.rs declares the same structures in the same order.

#include <cstdint>

#include "Vgaussip_core.h"

#define INPUTS(PIN)                                                                              \
  PIN(wdata_i) PIN(awaddr_i) PIN(araddr_i) PIN(wstrb_i) PIN(awvalid_i) PIN(wvalid_i)             \
  PIN(bready_i) PIN(arvalid_i) PIN(rready_i) PIN(rst_i) PIN(microsecond_i) PIN(scl_i) PIN(sda_i) \
  PIN(radio_miso_i) PIN(radio_int_ni) PIN(buttons_i) PIN(switches_i) PIN(dna_i) PIN(jitter_i)

#define OUTPUTS(PIN)                                                                             \
  PIN(rdata_o) PIN(bresp_o) PIN(rresp_o) PIN(awready_o) PIN(wready_o) PIN(bvalid_o)              \
  PIN(arready_o) PIN(rvalid_o) PIN(irq_o) PIN(busy_o) PIN(mute_no) PIN(scl_low_o) PIN(sda_low_o) \
  PIN(radio_cs_no) PIN(radio_sck_o) PIN(radio_mosi_o) PIN(radio_reset_no) PIN(radio_wake_o)      \
  PIN(leds_o) PIN(dna_load_o) PIN(dna_shift_o)

#define I2S(PIN) \
  PIN(bclk_o) PIN(pblrc_o) PIN(pbdat_o) PIN(reclrc_o) PIN(array_sck_o) PIN(array_ws_o)

#define DECLARE(name) std::remove_reference<decltype(Vgaussip_core::name)>::type name;
#define DRIVE(name) core->pins.name = inputs->name;
#define SENSE(name) outputs->name = core->pins.name;

struct Inputs { INPUTS(DECLARE) };
struct Outputs { OUTPUTS(DECLARE) };
struct I2s { I2S(DECLARE) };

static VerilatedContext* randomised(VerilatedContext* context, int seed) {
  context->randReset(2);
  context->randSeed(seed);
  // Random start values come from the thread's current context.
  Verilated::threadContextp(context);
  return context;
}

struct Core {
  VerilatedContext context;
  Vgaussip_core pins;

  explicit Core(int seed) : pins(randomised(&context, seed)) {}
};

extern "C" {

Core* gaussip_core_new(int seed) { return new Core(seed); }

void gaussip_core_delete(Core* core) {
  Verilated::threadContextp(&core->context);
  delete core;
}

void gaussip_core_bus_cycle(Core* core, const Inputs* inputs, Outputs* outputs) {
  INPUTS(DRIVE)
  core->pins.clk_i = 0;
  core->pins.eval();
  core->pins.clk_i = 1;
  core->pins.eval();
  OUTPUTS(SENSE)
}

void gaussip_core_audio_cycle(Core* core, bool recdat, uint8_t array, I2s* outputs) {
  core->pins.recdat_i = recdat;
  core->pins.array_data_i = array;
  core->pins.clk_audio_i = 0;
  core->pins.eval();
  core->pins.clk_audio_i = 1;
  core->pins.eval();
  I2S(SENSE)
}
}
