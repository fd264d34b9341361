// Collects the top `Bits` bits of both words on one I2S data line.
module i2s_receiver #(
  parameter int Bits = 16
) (
  input  logic              clk_i,
  // The bit clock falls, which ends bit `bit_i` of the frame.
  input  logic              falling_i,
  input  logic [5:0]        bit_i,
  input  logic              data_i,
  // Right above left. Both are complete at the end of the frame.
  output logic [2*Bits-1:0] words_o
);
  logic data_q;

  // A bit is read at the end of the high phase, when it has had longest to settle.
  always_ff @(posedge clk_i) begin
    data_q <= data_i;
    if (falling_i && bit_i[4:0] <= 5'(Bits)) begin
      words_o[Bits+:Bits] <= {words_o[Bits+:Bits-1], data_q};
    end
    if (falling_i && bit_i == 6'd31) words_o[0+:Bits] <= words_o[Bits+:Bits];
  end
endmodule
