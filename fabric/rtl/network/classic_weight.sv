// What the delta rule does to one of the two weights over a sample. The numbers in the names are
// the stages of `classic_trainer`.
module classic_weight (
  input  logic               clk_i,
  input  logic               enable_i,

  input  logic               write_gaussian_i,
  input  logic               write_step_i,
  input  logic [6:0]         table_address_i,
  input  logic [16:0]        table_data_i,

  input  logic [6:0]         distance_0_i,
  input  logic signed [19:0] weight_1_i,
  // w g(m), with 32 fraction bits.
  output logic signed [37:0] output_3_o,
  input  logic signed [19:0] error_5_i,
  // w + nu E g(m).
  output logic signed [19:0] weight_8_o
);
  logic [6:0] distance_3;
  logic [16:0] gaussian_1, step_4;
  logic signed [17:0] gaussian_2_q, step_5_q;
  logic signed [19:0] weight_2_q, weight_6, weight_7;
  logic signed [37:0] change_6_q;
  logic [21:0] moved_7_q;

  ram #(.Width(17), .AddressBits(7)) u_gaussians (
    .clk_write_i(clk_i), .write_i(write_gaussian_i), .write_address_i(table_address_i),
    .write_data_i(table_data_i),
    .clk_read_i(clk_i), .read_address_i(distance_0_i), .read_data_o(gaussian_1)
  );

  ram #(.Width(17), .AddressBits(7)) u_steps (
    .clk_write_i(clk_i), .write_i(write_step_i), .write_address_i(table_address_i),
    .write_data_i(table_data_i),
    .clk_read_i(clk_i), .read_address_i(distance_3), .read_data_o(step_4)
  );

  delay_line #(.Width(7), .Cycles(3)) u_distance (
    .clk_i, .enable_i, .data_i(distance_0_i), .data_o(distance_3)
  );

  delay_line #(.Width(20), .Cycles(4)) u_weight (
    .clk_i, .enable_i, .data_i(weight_2_q), .data_o(weight_6)
  );

  saturator #(.InBits(22), .OutBits(20)) u_moved (.value_i(moved_7_q), .value_o(weight_7));

  always_ff @(posedge clk_i) begin
    if (enable_i) begin
      weight_2_q <= weight_1_i;
      gaussian_2_q <= {1'b0, gaussian_1};
      output_3_o <= weight_2_q * gaussian_2_q;
      step_5_q <= {1'b0, step_4};
      change_6_q <= error_5_i * step_5_q;
      moved_7_q <= 22'(({{2{weight_6[19]}}, weight_6, 16'h8000} + change_6_q) >> 16);
      weight_8_o <= weight_7;
    end
  end
endmodule
