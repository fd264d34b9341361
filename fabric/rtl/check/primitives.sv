// The ports of the Xilinx primitives that the design uses, for the linter. Yosys has its own.
module MMCME2_BASE #(
  parameter real CLKIN1_PERIOD = 0.0, CLKFBOUT_MULT_F = 0.0, CLKOUT0_DIVIDE_F = 0.0,
  parameter int DIVCLK_DIVIDE = 0
) (input logic CLKIN1, RST, PWRDWN, CLKFBIN, output logic CLKFBOUT, CLKOUT0);
endmodule

module BUFG (input logic I, output logic O);
endmodule

module ODDR (input logic C, CE, D1, D2, R, S, output logic Q);
endmodule

module IOBUF (inout wire IO, input logic I, T, output logic O);
endmodule

module LUT1 #(parameter logic [1:0] INIT = '0) (input logic I0, output logic O);
endmodule

module DNA_PORT (input logic CLK, READ, SHIFT, DIN, output logic DOUT);
endmodule
