// Brings signals into a clock domain. Bits may arrive a cycle apart, so a number must be
// Gray-coded.
module synchroniser #(
  parameter int Width = 1
) (
  input  logic             clk_i,
  input  logic [Width-1:0] data_i,
  output logic [Width-1:0] data_o
);
  (* ASYNC_REG = "TRUE" *) logic [Width-1:0] crossing_q, settled_q;

  always_ff @(posedge clk_i) begin
    crossing_q <= data_i;
    settled_q <= crossing_q;
  end

  assign data_o = settled_q;
endmodule
