// The top level for the Zybo, Z7-10 and Z7-20: the processor, the core, and Xilinx primitives.
module gaussip_top (
  output logic        mclk_o,
  output logic        bclk_o,
  output logic        pblrc_o,
  output logic        pbdat_o,
  output logic        reclrc_o,
  input  logic        recdat_i,
  output logic        mute_no,
  inout  wire         scl_io,
  inout  wire         sda_io,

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

  // The processor's dedicated pins keep Vivado's names, and its block design constrains them.
  inout  wire  [14:0] DDR_addr,
  inout  wire  [2:0]  DDR_ba,
  inout  wire         DDR_cas_n,
  inout  wire         DDR_ck_n,
  inout  wire         DDR_ck_p,
  inout  wire         DDR_cke,
  inout  wire         DDR_cs_n,
  inout  wire  [3:0]  DDR_dm,
  inout  wire  [31:0] DDR_dq,
  inout  wire  [3:0]  DDR_dqs_n,
  inout  wire  [3:0]  DDR_dqs_p,
  inout  wire         DDR_odt,
  inout  wire         DDR_ras_n,
  inout  wire         DDR_reset_n,
  inout  wire         DDR_we_n,
  inout  wire         FIXED_IO_ddr_vrn,
  inout  wire         FIXED_IO_ddr_vrp,
  inout  wire  [53:0] FIXED_IO_mio,
  inout  wire         FIXED_IO_ps_clk,
  inout  wire         FIXED_IO_ps_porb,
  inout  wire         FIXED_IO_ps_srstb
);
  logic clk, clk_audio, resetn, rst_q, irq;
  logic awvalid, awready, wvalid, wready, bvalid, bready, arvalid, arready, rvalid, rready;
  logic [31:0] awaddr, wdata, araddr, rdata;
  logic [3:0] wstrb;
  logic [2:0] unused_awprot, unused_arprot;
  logic [1:0] bresp, rresp;

  processor_wrapper u_processor (
    .DDR_addr, .DDR_ba, .DDR_cas_n, .DDR_ck_n, .DDR_ck_p, .DDR_cke, .DDR_cs_n, .DDR_dm, .DDR_dq,
    .DDR_dqs_n, .DDR_dqs_p, .DDR_odt, .DDR_ras_n, .DDR_reset_n, .DDR_we_n, .FIXED_IO_ddr_vrn,
    .FIXED_IO_ddr_vrp, .FIXED_IO_mio, .FIXED_IO_ps_clk, .FIXED_IO_ps_porb, .FIXED_IO_ps_srstb,
    .clk, .resetn, .irq,
    .AXI_awvalid(awvalid), .AXI_awready(awready), .AXI_awaddr(awaddr), .AXI_awprot(unused_awprot),
    .AXI_wvalid(wvalid), .AXI_wready(wready), .AXI_wdata(wdata), .AXI_wstrb(wstrb),
    .AXI_bvalid(bvalid), .AXI_bready(bready), .AXI_bresp(bresp),
    .AXI_arvalid(arvalid), .AXI_arready(arready), .AXI_araddr(araddr), .AXI_arprot(unused_arprot),
    .AXI_rvalid(rvalid), .AXI_rready(rready), .AXI_rdata(rdata), .AXI_rresp(rresp)
  );

  // All of GP0's gigabyte arrives here. Outside the block, an address becomes an unmapped offset.
  function automatic logic [15:0] offset(input logic [31:0] address);
    offset = address[31:16] == 16'(reg_pkg::BASE_ADDRESS >> 16) ? address[15:0] : 16'hffff;
  endfunction

  logic [6:0] prescaler_q;
  logic microsecond_q;

  always_ff @(posedge clk) begin
    rst_q <= !resetn;
    prescaler_q <= rst_q || microsecond_q ? 7'd1 : prescaler_q + 1'b1;
    microsecond_q <= prescaler_q == 7'(reg_pkg::CLOCK_HZ / 1_000_000 - 1);
  end

  logic scl, scl_low, sda, sda_low, dna, dna_load, dna_shift, jitter, unused_busy;

  audio_clock u_audio_clock (.clk_i(clk), .rst_i(rst_q), .clk_audio_o(clk_audio), .mclk_o);
  ring_oscillators u_rings (.clk_i(clk), .jitter_o(jitter));
  DNA_PORT u_dna (.CLK(clk), .READ(dna_load), .SHIFT(dna_shift), .DIN(1'b0), .DOUT(dna));
  IOBUF u_scl (.IO(scl_io), .I(1'b0), .T(!scl_low), .O(scl));
  IOBUF u_sda (.IO(sda_io), .I(1'b0), .T(!sda_low), .O(sda));

  gaussip_core u_core (
    .clk_i(clk), .rst_i(rst_q), .microsecond_i(microsecond_q), .irq_o(irq), .busy_o(unused_busy),
    .awvalid_i(awvalid), .awready_o(awready), .awaddr_i(offset(awaddr)),
    .wvalid_i(wvalid), .wready_o(wready), .wdata_i(wdata), .wstrb_i(wstrb),
    .bvalid_o(bvalid), .bready_i(bready), .bresp_o(bresp),
    .arvalid_i(arvalid), .arready_o(arready), .araddr_i(offset(araddr)),
    .rvalid_o(rvalid), .rready_i(rready), .rdata_o(rdata), .rresp_o(rresp),
    .clk_audio_i(clk_audio), .bclk_o, .pblrc_o, .pbdat_o, .reclrc_o, .recdat_i, .mute_no,
    .scl_low_o(scl_low), .scl_i(scl), .sda_low_o(sda_low), .sda_i(sda),
    .array_sck_o, .array_ws_o, .array_data_i,
    .radio_cs_no, .radio_sck_o, .radio_mosi_o, .radio_miso_i, .radio_int_ni, .radio_reset_no,
    .radio_wake_o, .buttons_i, .switches_i, .leds_o,
    .dna_load_o(dna_load), .dna_shift_o(dna_shift), .dna_i(dna), .jitter_i(jitter)
  );
endmodule
