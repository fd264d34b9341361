// Delays by two or more enabled cycles. It has no reset, so it fits in shift-register LUTs.
module delay_line #(
  parameter int Width = 1,
  parameter int Cycles = 2
) (
  input  logic             clk_i,
  input  logic             enable_i,
  input  logic [Width-1:0] data_i,
  output logic [Width-1:0] data_o
);
  logic [Cycles*Width-1:0] stages_q;

  always_ff @(posedge clk_i) begin
    if (enable_i) stages_q <= {stages_q[(Cycles-1)*Width-1:0], data_i};
  end

  assign data_o = stages_q[(Cycles-1)*Width+:Width];
endmodule
