// The comparators and counters of gradient flow: two LMS loops for each axis, and the ICA.
module flow_learning (
  input  logic               clk_i,
  input  logic               rst_i,

  // Each signal as it is computed, at least two cycles apart. The outputs come last.
  input  logic               valid_i,
  input  logic [2:0]         stage_i,
  input  logic [1:0]         lane_i,
  input  logic signed [24:0] signal_i,

  // They change while the outputs are computed, which need none of them.
  output logic [21:0]        leakage_o,
  output logic [63:0]        weights_o
);
  localparam int Fall = flow_pkg::LevelFallBits;

  logic [24+Fall:0] level_q;
  logic [24:0] size_q;
  logic signed [25:0] excess_q;
  logic [flow_pkg::ForgettingBits-1:0] loud_samples_q;
  logic [2:0] source_negative_q, source_loud_q;
  logic [1:0] error_negative_q, lane_q;
  logic common_negative_q, derivative_negative_q, derivative_loud_q;
  logic is_derivative, compare_derivative_q, compare_source_q, loud, prepare, update, forget;

  assign is_derivative = {stage_i, lane_i} == {flow_pkg::Gradient, 2'd0};
  assign prepare = valid_i && {stage_i, lane_i} == {flow_pkg::Output, 2'd0};
  assign update = valid_i && {stage_i, lane_i} == {flow_pkg::Output, 2'd1};
  // The dead zone of the three levels is half the level.
  assign loud = size_q > 25'(level_q[24+Fall:Fall+1]);
  assign forget = derivative_loud_q && &loud_samples_q;

  always_ff @(posedge clk_i) begin
    compare_derivative_q <= valid_i && is_derivative;
    compare_source_q <= valid_i && stage_i == flow_pkg::Source;
    if (valid_i) begin
      size_q <= signal_i[24] ? -signal_i : signal_i;
      lane_q <= lane_i;
      if ({stage_i, lane_i} == {flow_pkg::Aligned, 2'd0}) common_negative_q <= signal_i[24];
      if (is_derivative) derivative_negative_q <= signal_i[24];
      if (stage_i == flow_pkg::Error) error_negative_q[lane_i[1]] <= signal_i[24];
      if (stage_i == flow_pkg::Source) source_negative_q[lane_i] <= signal_i[24];
    end
    if (compare_source_q) source_loud_q[lane_q] <= loud;
    if (compare_derivative_q) begin
      derivative_loud_q <= loud;
      excess_q <= 26'(size_q) - 26'(level_q[24+Fall:Fall]);
    end
    if (update) begin
      level_q <= level_q + ((25 + Fall)'(excess_q) << (excess_q[25] ? 0 : flow_pkg::LevelRiseBits));
      if (derivative_loud_q) loud_samples_q <= loud_samples_q + 1'b1;
    end
    if (rst_i) {level_q, loud_samples_q} <= '0;
  end

  for (genvar axis = 0; axis < 2; axis++) begin : gen_axis
    weight_counter #(.Bits(17)) u_leakage (
      .clk_i, .rst_i, .prepare_i(prepare), .update_i(update),
      .move_i(1'b1), .down_i(error_negative_q[axis] != common_negative_q), .forget_i(1'b0),
      .weight_o(leakage_o[11*axis+:11])
    );

    weight_counter u_cosine (
      .clk_i, .rst_i, .prepare_i(prepare), .update_i(update),
      .move_i(derivative_loud_q), .down_i(error_negative_q[axis] != derivative_negative_q),
      .forget_i(1'b0), .weight_o(weights_o[8*axis+:8])
    );
  end

  // A weight moves against the sign of its own output times the three levels of the other.
  for (genvar n = 0; n < 6; n++) begin : gen_unmixing
    localparam int Row = n / 2;
    localparam int Column = (Row + 1 + n % 2) % 3;

    weight_counter #(.Step(flow_pkg::UnmixingStep)) u_weight (
      .clk_i, .rst_i, .prepare_i(prepare), .update_i(update),
      .move_i(source_loud_q[Column]), .down_i(source_negative_q[Row] == source_negative_q[Column]),
      .forget_i(forget), .weight_o(weights_o[8*(n+2)+:8])
    );
  end
endmodule
