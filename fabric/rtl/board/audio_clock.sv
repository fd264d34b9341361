// Makes MCLK from the bus clock: 100 MHz * 48 / 5 / 78.125 is exactly 12.288 MHz.
module audio_clock (
  input  logic clk_i,
  input  logic rst_i,
  output logic clk_audio_o,
  // The same clock, from an output register, for a pin.
  output logic mclk_o
);
  logic feedback, unbuffered;

  MMCME2_BASE #(
    .CLKIN1_PERIOD(10.0), .DIVCLK_DIVIDE(5), .CLKFBOUT_MULT_F(48.0), .CLKOUT0_DIVIDE_F(78.125)
  ) u_mmcm (
    .CLKIN1(clk_i), .RST(rst_i), .PWRDWN(1'b0), .CLKFBIN(feedback), .CLKFBOUT(feedback),
    .CLKOUT0(unbuffered)
  );

  BUFG u_buffer (.I(unbuffered), .O(clk_audio_o));

  ODDR u_forward (
    .C(clk_audio_o), .CE(1'b1), .D1(1'b1), .D2(1'b0), .R(1'b0), .S(1'b0), .Q(mclk_o)
  );
endmodule
