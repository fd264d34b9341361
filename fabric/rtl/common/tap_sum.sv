// Adds up runs of products, and drops `Dropped` bits from each sum, rounding halves up.
//
// The operands of a tap come one cycle after its flags, as they do from a block RAM.
module tap_sum #(
  parameter int Dropped = 16,
  parameter int IndexBits = 10
) (
  input  logic                 clk_i,
  input  logic                 rst_i,
  output logic                 busy_o,

  input  logic                 valid_i,
  input  logic                 first_i,
  input  logic                 last_i,
  input  logic [IndexBits-1:0] index_i,
  input  logic signed [24:0]   value_i,
  input  logic signed [17:0]   factor_i,

  output logic                 valid_o,
  output logic [IndexBits-1:0] index_o,
  output logic [43-Dropped:0]  sum_o
);
  logic [3:0] valid_q, last_q;
  logic [2:0] first_q;
  logic signed [24:0] value_q;
  logic signed [17:0] factor_q;
  logic signed [42:0] product_q;
  logic signed [43:0] sum_q;
  logic enable;

  assign busy_o = valid_q != '0;
  assign enable = valid_i || busy_o;

  always_ff @(posedge clk_i) begin
    valid_q <= rst_i ? '0 : {valid_q[2:0], valid_i};
    if (enable) begin
      first_q <= {first_q[1:0], first_i};
      last_q <= {last_q[2:0], last_i};
      value_q <= value_i;
      factor_q <= factor_i;
      product_q <= value_q * factor_q;
      sum_q <= (first_q[2] ? 44'sd1 <<< (Dropped - 1) : sum_q) + 44'(product_q);
    end
  end

  delay_line #(.Width(IndexBits), .Cycles(4)) u_index (
    .clk_i, .enable_i(enable), .data_i(index_i), .data_o(index_o)
  );

  assign valid_o = valid_q[3] && last_q[3];
  assign sum_o = sum_q[43:Dropped];
endmodule
