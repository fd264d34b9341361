// Turns a frame of weights into a windowed block, in every profile.
//
// With carriers it transforms the weights and unfolds the result. `classic` sums two Gaussians
// for each sample. Both go through the same multiplier.
module synthesiser (
  input  logic               clk_i,
  input  logic               rst_i,
  input  logic               music_i,
  input  logic               classic_i,
  input  logic [6:0]         spacing_i,
  input  logic               start_i,
  output logic               busy_o,

  // The processor's access. `sample_o` follows `address_i` by a cycle.
  input  logic               write_weight_i,
  input  logic               write_gaussian_i,
  input  logic [9:0]         address_i,
  input  logic [24:0]        data_i,
  output logic signed [24:0] sample_o
);
  typedef enum logic [1:0] {Idle, Transform, Taps} state_e;

  state_e state_q;
  logic start, transform_busy, transform_done, fold_busy, classic_valid, sum_busy, store_q;

  assign start = state_q == Idle && start_i;
  assign transform_done = state_q == Transform && !transform_busy;
  assign busy_o = state_q != Idle;

  always_ff @(posedge clk_i) begin
    if (rst_i) state_q <= Idle;
    else if (start) state_q <= classic_i ? Taps : Transform;
    else if (transform_done) state_q <= Taps;
    else if (state_q == Taps && !(fold_busy || classic_valid || sum_busy)) state_q <= Idle;
  end

  logic [8:0] transform_index, classic_weight_index, output_index, folded_index;
  logic [9:0] fold_block_index, classic_block_index;
  logic [6:0] distance;
  logic [16:0] gaussian;
  logic signed [17:0] window;
  logic signed [24:0] weight, transformed, folded;
  logic output_valid, fold_valid, fold_present, unused_second;
  logic classic_second, classic_present, classic_present_q;

  ram #(.Width(25), .AddressBits(9)) u_weights (
    .clk_write_i(clk_i), .write_i(write_weight_i), .write_address_i(address_i[8:0]),
    .write_data_i(data_i),
    .clk_read_i(clk_i), .read_address_i(classic_i ? classic_weight_index : transform_index),
    .read_data_o(weight)
  );

  carrier_transform u_transform (
    .clk_i, .rst_i, .music_i, .start_i(start && !classic_i), .busy_o(transform_busy),
    .input_index_o(transform_index), .input_i(weight),
    .valid_o(output_valid), .output_index_o(output_index), .output_o(transformed)
  );

  ram #(.Width(25), .AddressBits(9)) u_folded (
    .clk_write_i(clk_i), .write_i(output_valid), .write_address_i(output_index),
    .write_data_i(transformed),
    .clk_read_i(clk_i), .read_address_i(folded_index), .read_data_o(folded)
  );

  fold_taps u_fold_taps (
    .clk_i, .rst_i, .music_i, .start_i(transform_done), .busy_o(fold_busy),
    .valid_o(fold_valid), .second_o(unused_second), .present_o(fold_present),
    .folded_index_o(folded_index), .block_index_o(fold_block_index), .window_o(window)
  );

  classic_taps u_classic_taps (
    .clk_i, .rst_i, .spacing_i, .start_i(start && classic_i),
    .valid_o(classic_valid), .second_o(classic_second), .present_o(classic_present),
    .weight_index_o(classic_weight_index), .distance_o(distance),
    .block_index_o(classic_block_index)
  );

  ram #(.Width(17), .AddressBits(7)) u_gaussians (
    .clk_write_i(clk_i), .write_i(write_gaussian_i), .write_address_i(address_i[6:0]),
    .write_data_i(data_i[16:0]),
    .clk_read_i(clk_i), .read_address_i(distance), .read_data_o(gaussian)
  );

  logic sum_valid;
  logic [9:0] sum_index, store_index_q;
  logic [27:0] sum;
  logic [24:0] carrier_sample, sample_q;
  logic [19:0] classic_sample;

  tap_sum u_sum (
    .clk_i, .rst_i, .busy_o(sum_busy),
    .valid_i(classic_valid || (fold_valid && fold_present)),
    .first_i(!classic_i || !classic_second), .last_i(!classic_i || classic_second),
    .index_i(classic_i ? classic_block_index : fold_block_index),
    .value_i(classic_i ? weight : folded),
    .factor_i(!classic_i ? window : classic_present_q ? {1'b0, gaussian} : 18'd0),
    .valid_o(sum_valid), .index_o(sum_index), .sum_o(sum)
  );

  saturator #(.InBits(28), .OutBits(25)) u_carrier (.value_i(sum), .value_o(carrier_sample));
  saturator #(.InBits(28), .OutBits(20)) u_classic (.value_i(sum), .value_o(classic_sample));

  always_ff @(posedge clk_i) begin
    classic_present_q <= classic_present;
    store_q <= sum_valid;
    store_index_q <= sum_index;
    sample_q <= classic_i ? {{5{classic_sample[19]}}, classic_sample} : carrier_sample;
  end

  ram #(.Width(25), .AddressBits(10)) u_block (
    .clk_write_i(clk_i), .write_i(store_q), .write_address_i(store_index_q),
    .write_data_i(sample_q),
    .clk_read_i(clk_i), .read_address_i(address_i), .read_data_o(sample_o)
  );
endmodule
