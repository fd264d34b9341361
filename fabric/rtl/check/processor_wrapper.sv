// The ports of the block design that vivado/processor.tcl makes, for checks without Vivado.
(* blackbox *)
module processor_wrapper (
  inout wire DDR_cas_n, DDR_ck_n, DDR_ck_p, DDR_cke, DDR_cs_n, DDR_odt, DDR_ras_n, DDR_reset_n,
      DDR_we_n, FIXED_IO_ddr_vrn, FIXED_IO_ddr_vrp, FIXED_IO_ps_clk, FIXED_IO_ps_porb,
      FIXED_IO_ps_srstb,
  inout wire [2:0] DDR_ba,
  inout wire [3:0] DDR_dm, DDR_dqs_n, DDR_dqs_p,
  inout wire [14:0] DDR_addr,
  inout wire [31:0] DDR_dq,
  inout wire [53:0] FIXED_IO_mio,
  output logic clk, resetn, AXI_awvalid, AXI_wvalid, AXI_bready, AXI_arvalid, AXI_rready,
  output logic [2:0] AXI_awprot, AXI_arprot,
  output logic [3:0] AXI_wstrb,
  output logic [31:0] AXI_awaddr, AXI_wdata, AXI_araddr,
  input logic irq, AXI_awready, AXI_wready, AXI_bvalid, AXI_arready, AXI_rvalid,
  input logic [1:0] AXI_bresp, AXI_rresp,
  input logic [31:0] AXI_rdata
);
endmodule
