// Runs up to eight passes of the published network over the circular buffer at once.
//
// One update takes eight cycles, so the passes take turns, a step each. A pass carries its two
// weights along, and at each centre *shifts*: it stores the older one and loads the next.
//
//   step        0      1      2 .. buffer + 1          buffer + 2
//   does        shift  shift  update a sample, and     shift
//                             shift at a centre
//
// A pass starts 2 SN + 2 steps behind the one before, so every weight it loads is already stored.
// The result is therefore that of running the passes one after the other.
module classic_schedule (
  input  logic       clk_i,
  input  logic       rst_i,
  input  logic [6:0] spacing_i,
  input  logic [8:0] buffer_i,
  input  logic [7:0] cycles_i,
  // The place after the newest sample.
  input  logic [9:0] written_i,
  output logic       busy_o,

  // This cycle's step.
  output logic [9:0] sample_address_o,
  output logic [6:0] distance_o,
  output logic       update_o,
  // An update in the last pass for its sample.
  output logic       final_o,
  output logic       shift_o,
  output logic [7:0] load_address_o,
  output logic       store_o,
  // The stored weight has lost its last sample, and leaves the network.
  output logic       emit_o
);
  localparam int Slots = 8;
  // Cycles from a step until its weight is stored.
  localparam int Latency = 10;
  localparam int PassBits = 10 + 7 + 8 + 9 + 2;

  // Where the next pass starts.
  logic [9:0] oldest_q;
  logic [7:0] segment_q, cycle_q;
  logic [6:0] oldest_distance_q;
  logic [10:0] gap_q;
  logic ready_q, launch, last_cycle, at_centre;
  logic [Latency-1:0] active_q;

  // The pass whose turn it is.
  logic [8:0] step_q;
  logic last_q, emits_q, at_last_sample, finished, at_segment_end;
  logic [PassBits-1:0] advanced, returning;

  assign last_cycle = cycle_q == cycles_i - 1'b1;
  assign at_centre = oldest_distance_q == spacing_i - 1'b1;
  assign launch = ready_q && gap_q == '0 && !active_q[Slots-1];
  assign busy_o = ready_q || active_q != '0;

  always_ff @(posedge clk_i) begin
    ready_q <= written_i - oldest_q >= 10'(buffer_i);
    active_q <= {active_q[Latency-2:1], active_q[0] && !finished, launch || active_q[Slots-1]};
    if (launch) begin
      gap_q <= {spacing_i, 4'hf};
      cycle_q <= last_cycle ? '0 : cycle_q + 1'b1;
      if (last_cycle) begin
        oldest_q <= oldest_q + 1'b1;
        oldest_distance_q <= at_centre ? '0 : oldest_distance_q + 1'b1;
        if (at_centre) segment_q <= segment_q + 1'b1;
      end
    end else if (gap_q != '0) begin
      gap_q <= gap_q - 1'b1;
    end
    if (rst_i) {ready_q, active_q, gap_q, cycle_q, oldest_q, oldest_distance_q, segment_q} <= '0;
  end

  assign finished = step_q == buffer_i + 9'd2;
  assign at_last_sample = step_q == buffer_i + 9'd1;
  assign at_segment_end = distance_o == spacing_i - 1'b1;
  assign update_o = active_q[0] && step_q >= 9'd2 && !finished;
  assign final_o = update_o && last_q;
  assign shift_o = !update_o || at_segment_end || at_last_sample;
  assign store_o = active_q[0] && step_q >= 9'd2 && shift_o;
  assign emit_o = active_q[0] && step_q == 9'd2 && emits_q;

  assign advanced = {
    sample_address_o + 10'(update_o),
    !update_o ? distance_o : at_segment_end ? 7'd0 : distance_o + 7'd1,
    load_address_o + 8'(shift_o),
    step_q + 9'd1,
    last_q,
    emits_q
  };

  delay_line #(.Width(PassBits), .Cycles(Slots - 1)) u_waiting (
    .clk_i, .enable_i(busy_o), .data_i(advanced), .data_o(returning)
  );

  always_ff @(posedge clk_i) begin
    if (busy_o) begin
      {sample_address_o, distance_o, load_address_o, step_q, last_q, emits_q} <= launch
          ? {oldest_q, oldest_distance_q, segment_q, 9'd0, last_cycle, last_cycle && at_centre}
          : returning;
    end
  end
endmodule
