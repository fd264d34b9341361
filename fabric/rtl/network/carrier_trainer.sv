// Trains the weights of `speech` and `music`: it folds a block, then takes one batch step of the
// delta rule. On request it synthesises from those weights again, and sums the error.
module carrier_trainer (
  input  logic               clk_i,
  input  logic               rst_i,
  input  logic               music_i,
  input  logic               train_i,
  input  logic               measure_i,
  output logic               busy_o,
  output logic [31:0]        error_o,

  // The circular buffer, and the place after its newest sample.
  input  logic [9:0]         written_i,
  output logic [9:0]         sample_address_o,
  input  logic signed [15:0] sample_i,

  // The trained weights. They are read back only while `measuring_o`.
  output logic               weight_valid_o,
  output logic [8:0]         weight_index_o,
  output logic signed [24:0] weight_o,
  output logic               measuring_o,
  output logic [8:0]         read_index_o,
  input  logic signed [24:0] read_weight_i
);
  localparam int MusicBlock = tables_pkg::MUSIC_WEIGHTS + tables_pkg::MUSIC_OVERLAP;
  localparam int SpeechBlock = tables_pkg::SPEECH_WEIGHTS + tables_pkg::SPEECH_OVERLAP;

  typedef enum logic [1:0] {Idle, Fold, Train, Measure} state_e;

  state_e state_q;
  logic taps_busy, sum_busy, transform_busy, start_fold, start_measure, fold_done;
  logic [1:0] comparing_q;
  logic [9:0] block_start_q;

  assign start_fold = state_q == Idle && train_i;
  assign start_measure = state_q == Idle && measure_i && !train_i;
  assign fold_done = state_q == Fold && !taps_busy && !sum_busy;
  assign busy_o = state_q != Idle;
  assign measuring_o = state_q == Measure;

  always_ff @(posedge clk_i) begin
    if (rst_i) state_q <= Idle;
    else if (start_fold) state_q <= Fold;
    else if (start_measure) state_q <= Measure;
    else if (fold_done) state_q <= Train;
    else if (state_q != Fold && !transform_busy && comparing_q == '0) state_q <= Idle;
    if (start_fold) block_start_q <= written_i - 10'(music_i ? MusicBlock : SpeechBlock);
  end

  logic tap_valid, tap_second, unused_present, folded_valid, output_valid;
  logic [8:0] tap_index, folded_index;
  logic [9:0] block_index;
  logic signed [17:0] window;
  logic [31:0] folded_sum;
  logic signed [24:0] folded;

  fold_taps u_taps (
    .clk_i, .rst_i, .music_i, .start_i(start_fold), .busy_o(taps_busy),
    .valid_o(tap_valid), .second_o(tap_second), .present_o(unused_present),
    .folded_index_o(tap_index), .block_index_o(block_index), .window_o(window)
  );

  assign sample_address_o = block_start_q + block_index;

  // Four of the window's 16 fraction bits are kept.
  tap_sum #(.Dropped(12), .IndexBits(9)) u_sum (
    .clk_i, .rst_i, .busy_o(sum_busy),
    .valid_i(tap_valid), .first_i(!tap_second), .last_i(tap_second), .index_i(tap_index),
    .value_i({{9{sample_i[15]}}, sample_i}), .factor_i(window),
    .valid_o(folded_valid), .index_o(folded_index), .sum_o(folded_sum)
  );

  // Two windowed samples need only 21 bits.
  logic [6:0] unused_sign;
  assign unused_sign = folded_sum[31:25];

  ram #(.Width(25), .AddressBits(9)) u_folded (
    .clk_write_i(clk_i), .write_i(folded_valid), .write_address_i(folded_index),
    .write_data_i(folded_sum[24:0]),
    .clk_read_i(clk_i), .read_address_i(measuring_o ? weight_index_o : read_index_o),
    .read_data_o(folded)
  );

  carrier_transform u_transform (
    .clk_i, .rst_i, .music_i, .start_i(fold_done || start_measure), .busy_o(transform_busy),
    .input_index_o(read_index_o), .input_i(measuring_o ? read_weight_i : folded),
    .valid_o(output_valid), .output_index_o(weight_index_o), .output_o(weight_o)
  );

  assign weight_valid_o = output_valid && !measuring_o;

  logic signed [24:0] output_q;
  logic signed [25:0] difference_q;

  always_ff @(posedge clk_i) begin
    comparing_q <= rst_i ? '0 : {comparing_q[0], output_valid && measuring_o};
    output_q <= weight_o;
    difference_q <= 26'(folded) - 26'(output_q);
    if (rst_i || start_measure) error_o <= '0;
    else if (comparing_q[1]) begin
      error_o <= difference_q[25] ? error_o - 32'(difference_q) : error_o + 32'(difference_q);
    end
  end
endmodule
