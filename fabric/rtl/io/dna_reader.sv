// Reads the 57 bits of the DNA_PORT primitive once after reset, most significant first.
module dna_reader (
  input  logic        clk_i,
  input  logic        rst_i,
  output logic        busy_o,
  output logic [56:0] dna_o,

  output logic        load_o,
  output logic        shift_o,
  input  logic        bit_i
);
  logic [5:0] count_q;

  assign busy_o = count_q != 6'd58;
  assign load_o = count_q == '0;
  assign shift_o = busy_o && !load_o;

  always_ff @(posedge clk_i) begin
    if (rst_i) count_q <= '0;
    else if (busy_o) count_q <= count_q + 1'b1;
    if (shift_o) dna_o <= {dna_o[55:0], bit_i};
  end
endmodule
