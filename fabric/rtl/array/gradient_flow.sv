// Gradient flow and ICA for four microphones, bit for bit as fabric/array's `Chip`.
//
// One multiplier works out 21 signals in turn. That takes 210 cycles, and a sample lasts 768.
module gradient_flow (
  input  logic            clk_i,
  input  logic            rst_i,
  // The square root of two over the array's diameter in samples, with 14 fraction bits.
  input  logic [16:0]     gain_i,

  input  logic            start_i,
  input  logic [4*24-1:0] microphones_i,

  // The results for the sample of the last start, by the time of the next.
  output logic [3*25-1:0] outputs_o,
  output logic [8*8-1:0]  weights_o
);
  // A signal's terms are asked for in ticks 0 to 3, and it is stored in the last tick.
  localparam logic [3:0] LastTick = 4'd9;

  logic [4*24-1:0] microphones_q;
  logic [3:0] tick_q;
  logic [2:0] stage_q;
  logic [1:0] lane_q;
  // Each signal keeps a ring of four samples. Those from before the reset count as zero.
  logic [1:0] newest_q, known_age_q;
  logic busy, asking, storing;

  assign busy = stage_q != flow_pkg::Microphone;
  assign asking = busy && tick_q < 4'd4;
  assign storing = tick_q == LastTick;

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      {tick_q, lane_q, newest_q, known_age_q} <= '0;
      stage_q <= flow_pkg::Microphone;
    end else if (start_i) begin
      microphones_q <= microphones_i;
      stage_q <= flow_pkg::Mixed;
    end else if (busy) begin
      tick_q <= storing ? '0 : tick_q + 1'b1;
      if (storing) lane_q <= lane_q == 2'd2 ? '0 : lane_q + 1'b1;
      if (storing && lane_q == 2'd2) begin
        stage_q <= stage_q + 1'b1;
        if (stage_q == flow_pkg::Output) begin
          newest_q <= newest_q + 1'b1;
          if (known_age_q != 2'd3) known_age_q <= known_age_q + 1'b1;
        end
      end
    end
  end

  logic [21:0] leakage;
  logic [17:0] coefficient, coefficient_q;
  logic [2:0] term_stage;
  logic [1:0] term_lane, term_age;
  logic [23:0] microphone_q;
  logic [24:0] stored, signal_d, signal_q;
  logic [29:0] sum;
  logic term_valid_q, is_microphone_q, sum_valid, unused_busy, unused_index;

  flow_terms u_terms (
    .clk_i, .enable_i(asking), .stage_i(stage_q), .lane_i(lane_q), .term_i(tick_q[1:0]),
    .gain_i, .leakage_i(leakage), .weights_i(weights_o),
    .coefficient_o(coefficient), .stage_o(term_stage), .lane_o(term_lane), .age_o(term_age)
  );

  ram #(.Width(25), .AddressBits(7)) u_signals (
    .clk_write_i(clk_i), .write_i(storing), .write_address_i({stage_q, lane_q, newest_q}),
    .write_data_i(signal_q),
    .clk_read_i(clk_i), .read_address_i({term_stage, term_lane, newest_q - term_age}),
    .read_data_o(stored)
  );

  tap_sum #(.Dropped(flow_pkg::FractionBits), .IndexBits(1)) u_sum (
    .clk_i, .rst_i, .busy_o(unused_busy),
    .valid_i(term_valid_q), .first_i(tick_q == 4'd1), .last_i(tick_q == 4'd4), .index_i(1'b0),
    .value_i(is_microphone_q ? {microphone_q[23], microphone_q} : stored), .factor_i(coefficient_q),
    .valid_o(sum_valid), .index_o(unused_index), .sum_o(sum)
  );

  saturator #(.InBits(30), .OutBits(25)) u_signal (.value_i(sum), .value_o(signal_d));

  always_ff @(posedge clk_i) begin
    term_valid_q <= asking && !rst_i;
    if (term_valid_q) begin
      coefficient_q <= term_age > known_age_q ? '0 : coefficient;
      is_microphone_q <= term_stage == flow_pkg::Microphone;
      for (int n = 0; n < 4; n++) begin
        if (term_lane == 2'(n)) microphone_q <= microphones_q[24*n+:24];
      end
    end
    if (sum_valid) signal_q <= signal_d;
    if (rst_i) outputs_o <= '0;
    else if (storing && stage_q == flow_pkg::Output) outputs_o <= {signal_q, outputs_o[25+:2*25]};
  end

  flow_learning u_learning (
    .clk_i, .rst_i, .valid_i(storing), .stage_i(stage_q), .lane_i(lane_q), .signal_i(signal_q),
    .leakage_o(leakage), .weights_o
  );
endmodule
