// An up-down counter that holds at its ends. Its six low bits only set the pace.
module weight_counter #(
  parameter int Bits = 14,
  parameter int Step = 1
) (
  input  logic            clk_i,
  input  logic            rst_i,
  // The other inputs are taken at `prepare_i`, and the count changes at a later `update_i`.
  input  logic            prepare_i,
  input  logic            update_i,
  input  logic            move_i,
  input  logic            down_i,
  // Also shrinks the count by a 64th.
  input  logic            forget_i,
  output logic [Bits-7:0] weight_o
);
  localparam logic signed [Bits:0] Up = (Bits + 1)'(Step);

  logic signed [Bits-1:0] count_q, count_d;
  logic signed [Bits:0] sum_q;

  assign weight_o = count_q[Bits-1:6];

  saturator #(.InBits(Bits + 1), .OutBits(Bits)) u_ends (.value_i(sum_q), .value_o(count_d));

  always_ff @(posedge clk_i) begin
    if (prepare_i) begin
      sum_q <= {count_q[Bits-1], count_q} + (!move_i ? '0 : down_i ? -Up : Up)
          - (forget_i ? {{7{weight_o[Bits-7]}}, weight_o} : '0);
    end
    if (rst_i) count_q <= '0;
    else if (update_i) count_q <= count_d;
  end
endmodule
