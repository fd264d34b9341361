// Trains the published network, one update a cycle, retraining after every sample.
//
// The number in a name is its stage: the cycles since `classic_schedule` issued its step. Stage 9
// of one step is stage 1 of the same pass's next, which closes the loop of the two weights.
module classic_trainer (
  input  logic               clk_i,
  input  logic               rst_i,
  input  logic [6:0]         spacing_i,
  input  logic [8:0]         buffer_i,
  input  logic [7:0]         cycles_i,
  output logic               busy_o,
  output logic [31:0]        error_o,

  input  logic               write_gaussian_i,
  input  logic               write_step_i,
  input  logic [6:0]         table_address_i,
  input  logic [16:0]        table_data_i,

  // The circular buffer, and the place after its newest sample.
  input  logic [9:0]         written_i,
  output logic [9:0]         sample_address_o,
  input  logic signed [15:0] sample_i,

  output logic               weight_valid_o,
  output logic [8:0]         weight_index_o,
  output logic signed [19:0] weight_o
);
  // After a reset the weights are set to zero, one a cycle.
  logic [8:0] cleared_q;
  logic clearing, running;

  assign clearing = !cleared_q[8];
  assign busy_o = !rst_i && (clearing || running);

  always_ff @(posedge clk_i) begin
    if (rst_i) cleared_q <= '0;
    else if (clearing) cleared_q <= cleared_q + 1'b1;
  end

  logic [6:0] distance_0;
  logic [7:0] load_address_0, load_address_7, store_address_8_q;
  logic update_0, final_0, shift_0, store_0, emit_0;
  logic update_4, final_5, shift_8, store_8, emit_8;

  classic_schedule u_schedule (
    .clk_i, .rst_i(rst_i || clearing), .spacing_i, .buffer_i, .cycles_i, .written_i,
    .busy_o(running), .sample_address_o, .distance_o(distance_0), .update_o(update_0),
    .final_o(final_0), .shift_o(shift_0), .load_address_o(load_address_0), .store_o(store_0),
    .emit_o(emit_0)
  );

  // Clearing also flushes these of the steps that a reset cut short.
  delay_line #(.Width(1), .Cycles(4)) u_update (
    .clk_i, .enable_i(busy_o), .data_i(update_0), .data_o(update_4)
  );
  delay_line #(.Width(1), .Cycles(5)) u_final (
    .clk_i, .enable_i(busy_o), .data_i(final_0), .data_o(final_5)
  );
  delay_line #(.Width(8), .Cycles(7)) u_load_address (
    .clk_i, .enable_i(busy_o), .data_i(load_address_0), .data_o(load_address_7)
  );
  delay_line #(.Width(3), .Cycles(8)) u_shift (
    .clk_i, .enable_i(busy_o), .data_i({shift_0, store_0, emit_0}),
    .data_o({shift_8, store_8, emit_8})
  );

  logic signed [15:0] sample_3;
  logic signed [19:0] left_1_q, right_1_q, error_4, error_5_q, left_8, right_8, loaded_8;
  logic signed [37:0] left_output_3, right_output_3;
  logic [21:0] error_4_q;

  delay_line #(.Width(16), .Cycles(2)) u_sample (
    .clk_i, .enable_i(busy_o), .data_i(sample_i), .data_o(sample_3)
  );

  classic_weight u_left (
    .clk_i, .enable_i(busy_o), .write_gaussian_i, .write_step_i, .table_address_i, .table_data_i,
    .distance_0_i(distance_0), .weight_1_i(left_1_q), .output_3_o(left_output_3),
    .error_5_i(error_5_q), .weight_8_o(left_8)
  );

  classic_weight u_right (
    .clk_i, .enable_i(busy_o), .write_gaussian_i, .write_step_i, .table_address_i, .table_data_i,
    .distance_0_i(spacing_i - distance_0), .weight_1_i(right_1_q), .output_3_o(right_output_3),
    .error_5_i(error_5_q), .weight_8_o(right_8)
  );

  saturator #(.InBits(22), .OutBits(20)) u_error (.value_i(error_4_q), .value_o(error_4));

  // Subtracting an output that rounds halves up is the same as rounding from just under a half.
  logic [37:0] desired_3;
  assign desired_3 = {{5{sample_3[15]}}, sample_3, 1'b0, 16'h7fff};

  always_ff @(posedge clk_i) begin
    if (busy_o) begin
      error_4_q <= 22'((desired_3 - left_output_3 - right_output_3) >> 16);
      error_5_q <= update_4 ? error_4 : '0;
      store_address_8_q <= load_address_7 - 8'd2;
      left_1_q <= shift_8 ? right_8 : left_8;
      right_1_q <= shift_8 ? loaded_8 : right_8;
    end
  end

  ram #(.Width(20), .AddressBits(8)) u_weights (
    .clk_write_i(clk_i), .write_i(clearing || (running && store_8)),
    .write_address_i(clearing ? cleared_q[7:0] : store_address_8_q),
    .write_data_i(clearing || emit_8 ? 20'd0 : left_8),
    .clk_read_i(clk_i), .read_address_i(load_address_7), .read_data_o(loaded_8)
  );

  assign weight_valid_o = running && emit_8;
  assign weight_o = left_8;

  always_ff @(posedge clk_i) begin
    if (clearing) begin
      weight_index_o <= '0;
      error_o <= '0;
    end else if (running) begin
      if (emit_8) weight_index_o <= weight_index_o + 1'b1;
      if (final_5) error_o <= error_5_q[19] ? error_o - 32'(error_5_q) : error_o + 32'(error_5_q);
    end
  end
endmodule
