// The program of gradient flow: each signal is the sum of four terms, of which some are zero.
//
// A term is a coefficient times an earlier signal as it was `age` samples ago. It comes one cycle
// after it is asked for.
module flow_terms (
  input  logic        clk_i,
  input  logic        enable_i,
  input  logic [2:0]  stage_i,
  input  logic [1:0]  lane_i,
  input  logic [1:0]  term_i,

  input  logic [16:0] gain_i,
  input  logic [21:0] leakage_i,
  input  logic [63:0] weights_i,

  output logic [17:0] coefficient_o,
  output logic [2:0]  stage_o,
  output logic [1:0]  lane_o,
  output logic [1:0]  age_o
);
  logic [24:0] term_q;

  assign {coefficient_o, stage_o, lane_o, age_o} = term_q;

  function automatic logic [24:0] term(
    input logic [17:0] coefficient, input logic [2:0] stage, input logic [1:0] lane,
    input logic [1:0] age
  );
    term = {coefficient, stage, lane, age};
  endfunction

  // Leakage counts in 1/512, and the other weights in 1/64.
  function automatic logic [17:0] leakage(input logic [10:0] counts);
    leakage = {{2{counts[10]}}, counts, 5'd0};
  endfunction

  function automatic logic [17:0] weight(input logic [7:0] counts);
    weight = {{2{counts[7]}}, counts, 8'd0};
  endfunction

  function automatic logic [1:0] next(input logic [1:0] lane);
    next = lane == 2'd2 ? 2'd0 : lane + 1'b1;
  endfunction

  localparam logic [17:0] One = flow_pkg::One;

  logic axis;
  logic [2:0] unmixing;

  assign axis = lane_i[1];
  assign unmixing = {lane_i + 1'b1, term_i[1]};

  always_ff @(posedge clk_i) begin
    if (enable_i) begin
      term_q <= '0;
      case (stage_i)
        flow_pkg::Mixed: if (lane_i == '0) begin
          term_q <= term(One >> 2, flow_pkg::Microphone, term_i, 2'd0);
        end else case (term_i)
          2'd0: term_q <= term({1'b0, gain_i}, flow_pkg::Microphone, {axis, 1'b0}, 2'd0);
          2'd1: term_q <= term(-{1'b0, gain_i}, flow_pkg::Microphone, {axis, 1'b1}, 2'd0);
          default: ;
        endcase
        flow_pkg::Filtered: case (term_i)
          2'd0: term_q <= term(flow_pkg::BandPassGain, flow_pkg::Mixed, lane_i, 2'd0);
          2'd1: term_q <= term(-flow_pkg::BandPassGain, flow_pkg::Mixed, lane_i, 2'd2);
          2'd2: term_q <= term(flow_pkg::BandPassFirst, flow_pkg::Filtered, lane_i, 2'd1);
          2'd3: term_q <= term(flow_pkg::BandPassSecond, flow_pkg::Filtered, lane_i, 2'd2);
        endcase
        flow_pkg::Aligned: term_q <= term(
          ^term_i ? flow_pkg::AlignInner : flow_pkg::AlignOuter, flow_pkg::Filtered, lane_i, term_i
        );
        flow_pkg::Gradient: case ({lane_i != '0, term_i})
          3'b000: term_q <= term(One, flow_pkg::Filtered, 2'd0, 2'd1);
          3'b001: term_q <= term(-One, flow_pkg::Filtered, 2'd0, 2'd2);
          3'b100: term_q <= term(One, flow_pkg::Aligned, lane_i, 2'd0);
          3'b101: term_q <= term(
            -leakage(axis ? leakage_i[21:11] : leakage_i[10:0]), flow_pkg::Aligned, 2'd0, 2'd0
          );
          default: ;
        endcase
        // Nothing uses lane 0 of the errors.
        flow_pkg::Error: case (term_i)
          2'd0: term_q <= term(One, flow_pkg::Gradient, lane_i, 2'd0);
          2'd1: term_q <= term(-weight(weights_i[8*axis+:8]), flow_pkg::Gradient, 2'd0, 2'd0);
          default: ;
        endcase
        flow_pkg::Source: case (term_i)
          2'd0: term_q <= term(One, flow_pkg::Gradient, lane_i, 2'd0);
          2'd1, 2'd2: term_q <= term(
            weight(weights_i[8*unmixing+:8]), flow_pkg::Gradient,
            term_i[1] ? next(next(lane_i)) : next(lane_i), 2'd0
          );
          default: ;
        endcase
        flow_pkg::Output: case (term_i)
          2'd0: term_q <= term(One, flow_pkg::Source, lane_i, 2'd0);
          2'd1: term_q <= term(flow_pkg::IntegratorPole, flow_pkg::Output, lane_i, 2'd1);
          default: ;
        endcase
        default: ;
      endcase
    end
  end
endmodule
