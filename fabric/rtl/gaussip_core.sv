// Everything but the Xilinx primitives: the register block and the blocks behind it.
//
// Resets are synchronous and active high throughout, and only control state has one. That lets
// registers move into DSPs, block RAMs and shift-register LUTs.
module gaussip_core (
  input  logic        clk_i,
  input  logic        rst_i,
  // High for one cycle in each microsecond.
  input  logic        microsecond_i,
  output logic        irq_o,
  // While this is low and the bus is quiet, cycles without `microsecond_i` change nothing but
  // synchronisers, and a simulation may leave them out.
  output logic        busy_o,

  input  logic        awvalid_i,
  output logic        awready_o,
  input  logic [15:0] awaddr_i,
  input  logic        wvalid_i,
  output logic        wready_o,
  input  logic [31:0] wdata_i,
  input  logic [3:0]  wstrb_i,
  output logic        bvalid_o,
  input  logic        bready_i,
  output logic [1:0]  bresp_o,
  input  logic        arvalid_i,
  output logic        arready_o,
  input  logic [15:0] araddr_i,
  output logic        rvalid_o,
  input  logic        rready_i,
  output logic [31:0] rdata_o,
  output logic [1:0]  rresp_o,

  // The SSM2603. Its ADC has a frame clock of its own, and sends nothing without it.
  input  logic        clk_audio_i,
  output logic        bclk_o,
  output logic        pblrc_o,
  output logic        pbdat_o,
  output logic        reclrc_o,
  input  logic        recdat_i,
  output logic        mute_no,
  output logic        scl_low_o,
  input  logic        scl_i,
  output logic        sda_low_o,
  input  logic        sda_i,

  // Four I2S microphones, two on each data line.
  output logic        array_sck_o,
  output logic        array_ws_o,
  input  logic [1:0]  array_data_i,

  output logic        radio_cs_no,
  output logic        radio_sck_o,
  output logic        radio_mosi_o,
  input  logic        radio_miso_i,
  input  logic        radio_int_ni,
  output logic        radio_reset_no,
  output logic        radio_wake_o,

  input  logic [3:0]  buttons_i,
  input  logic [3:0]  switches_i,
  output logic [3:0]  leds_o,

  output logic        dna_load_o,
  output logic        dna_shift_o,
  input  logic        dna_i,
  input  logic        jitter_i
);
  logic read, write;
  logic [15:0] address;
  logic [31:0] write_data, own_data, time_data, audio_data, network_data;

  // A block reads as zero at the addresses of the others.
  axi_lite_port u_port (
    .clk_i, .rst_i,
    .awvalid_i, .awready_o, .awaddr_i, .wvalid_i, .wready_o, .wdata_i, .wstrb_i,
    .bvalid_o, .bready_i, .bresp_o,
    .arvalid_i, .arready_o, .araddr_i, .rvalid_o, .rready_i, .rdata_o, .rresp_o,
    .read_o(read), .write_o(write), .address_o(address), .write_data_o(write_data),
    .read_data_i(own_data | time_data | audio_data | network_data)
  );

  logic training, synthesising, spi_busy, i2c_busy, dna_busy, noise_busy;
  logic [31:0] now, spi_status, i2c_status, noise, scratch_q;
  logic [56:0] dna;
  logic [3:0] buttons, switches;

  assign busy_o = training || synthesising || spi_busy || i2c_busy || dna_busy || noise_busy;

  network u_network (
    .clk_i, .rst_i,
    .write_i(write), .address_i(address), .write_data_i(write_data[25:0]),
    .read_data_o(network_data), .training_o(training), .synthesising_o(synthesising)
  );

  timekeeper u_timekeeper (
    .clk_i, .rst_i, .microsecond_i, .time_o(now),
    .write_i(write), .address_i(address), .write_data_i(write_data), .read_data_o(time_data),
    .radio_int_ni, .irq_o
  );

  audio_port u_audio (
    .clk_i, .rst_i, .time_i(now),
    .read_i(read), .write_i(write), .address_i(address), .write_data_i(write_data[19:0]),
    .read_data_o(audio_data),
    .clk_audio_i, .bclk_o, .lrc_o(pblrc_o), .pbdat_o, .recdat_i, .array_data_i
  );

  assign reclrc_o = pblrc_o;
  assign array_ws_o = pblrc_o;
  assign array_sck_o = bclk_o;

  i2c_master u_i2c (
    .clk_i, .rst_i, .start_i(write && address == reg_pkg::I2C), .command_i(write_data[10:0]),
    .status_o(i2c_status), .busy_o(i2c_busy), .scl_low_o, .scl_i, .sda_low_o, .sda_i
  );

  spi_master u_spi (
    .clk_i, .rst_i, .start_i(write && address == reg_pkg::SPI), .command_i(write_data[26:0]),
    .status_o(spi_status), .busy_o(spi_busy),
    .cs_no(radio_cs_no), .sck_o(radio_sck_o), .mosi_o(radio_mosi_o), .miso_i(radio_miso_i)
  );

  dna_reader u_dna (
    .clk_i, .rst_i, .busy_o(dna_busy), .dna_o(dna),
    .load_o(dna_load_o), .shift_o(dna_shift_o), .bit_i(dna_i)
  );

  noise_collector u_noise (
    .clk_i, .rst_i(rst_i || (read && address == reg_pkg::NOISE)), .busy_o(noise_busy),
    .word_o(noise), .jitter_i
  );

  synchroniser #(.Width(8)) u_panel (
    .clk_i, .data_i({buttons_i, switches_i}), .data_o({buttons, switches})
  );

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      {scratch_q, leds_o, mute_no, radio_reset_no, radio_wake_o} <= '0;
    end else if (write) begin
      case (address)
        reg_pkg::SCRATCH: scratch_q <= write_data;
        reg_pkg::LEDS: leds_o <= write_data[3:0];
        reg_pkg::UNMUTE: mute_no <= write_data[0];
        reg_pkg::RADIO_RESET: radio_reset_no <= write_data[0];
        reg_pkg::RADIO_WAKE: radio_wake_o <= write_data[0];
        default: ;
      endcase
    end
  end

  always_comb begin
    own_data = '0;
    case (address)
      reg_pkg::IDENTITY: own_data = reg_pkg::IDENTITY_VALUE;
      reg_pkg::VERSION: own_data = reg_pkg::VERSION_VALUE;
      reg_pkg::SCRATCH: own_data = scratch_q;
      reg_pkg::STATUS: begin
        own_data[reg_pkg::STATUS_TRAINING] = training;
        own_data[reg_pkg::STATUS_SYNTHESISING] = synthesising;
        own_data[reg_pkg::STATUS_NOISE] = noise_busy;
        own_data[reg_pkg::STATUS_DNA] = dna_busy;
      end
      reg_pkg::PANEL: begin
        own_data[reg_pkg::PANEL_BUTTONS+:reg_pkg::PANEL_BUTTONS_BITS] = buttons;
        own_data[reg_pkg::PANEL_SWITCHES+:reg_pkg::PANEL_SWITCHES_BITS] = switches;
      end
      reg_pkg::DNA_LOW: own_data = dna[31:0];
      reg_pkg::DNA_HIGH: own_data = 32'(dna[56:32]);
      reg_pkg::NOISE: own_data = noise;
      reg_pkg::SPI: own_data = spi_status;
      reg_pkg::I2C: own_data = i2c_status;
      default: ;
    endcase
  end
endmodule
