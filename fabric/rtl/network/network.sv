// The RBF coder and decoder with their registers. The two work independently.
module network (
  input  logic        clk_i,
  input  logic        rst_i,

  input  logic        write_i,
  input  logic [15:0] address_i,
  input  logic [25:0] write_data_i,
  output logic [31:0] read_data_o,

  output logic        training_o,
  output logic        synthesising_o
);
  logic music_q, classic_q, restart_q, command, write_sample, write_gaussian, write_step;
  logic [6:0] spacing_q;
  logic [8:0] buffer_q;
  logic [7:0] cycles_q;
  logic [9:0] written_q;

  assign command = write_i && address_i == reg_pkg::COMMAND;
  assign write_sample = write_i && address_i == reg_pkg::SAMPLE;
  assign write_gaussian = write_i && (address_i & reg_pkg::GAUSSIANS_MASK) == reg_pkg::GAUSSIANS;
  assign write_step = write_i && (address_i & reg_pkg::STEPS_MASK) == reg_pkg::STEPS;

  always_ff @(posedge clk_i) begin
    restart_q <= rst_i;
    if (rst_i) begin
      {music_q, classic_q} <= '0;
    end else if (write_i && address_i == reg_pkg::PROFILE) begin
      restart_q <= 1'b1;
      music_q <= write_data_i[reg_pkg::PROFILE_MUSIC];
      classic_q <= write_data_i[reg_pkg::PROFILE_CLASSIC];
      spacing_q <= write_data_i[reg_pkg::PROFILE_SPACING+:reg_pkg::PROFILE_SPACING_BITS];
      buffer_q <= write_data_i[reg_pkg::PROFILE_BUFFER+:reg_pkg::PROFILE_BUFFER_BITS];
      cycles_q <= write_data_i[reg_pkg::PROFILE_CYCLES+:reg_pkg::PROFILE_CYCLES_BITS];
    end
    if (restart_q) written_q <= '0;
    else if (write_sample) written_q <= written_q + 1'b1;
  end

  logic carrier_busy, carrier_valid, measuring, classic_busy, classic_valid;
  logic [9:0] carrier_address, classic_address;
  logic [8:0] carrier_index, measured_index, classic_index;
  logic [15:0] sample;
  logic [24:0] carrier_weight, trained, synthesised;
  logic [19:0] classic_weight;
  logic [31:0] carrier_error, classic_error;

  ram #(.Width(16), .AddressBits(10)) u_samples (
    .clk_write_i(clk_i), .write_i(write_sample), .write_address_i(written_q),
    .write_data_i(write_data_i[15:0]),
    .clk_read_i(clk_i), .read_address_i(classic_q ? classic_address : carrier_address),
    .read_data_o(sample)
  );

  carrier_trainer u_carrier_trainer (
    .clk_i, .rst_i(restart_q || classic_q), .music_i(music_q),
    .train_i(command && write_data_i[reg_pkg::COMMAND_TRAIN]),
    .measure_i(command && write_data_i[reg_pkg::COMMAND_MEASURE]),
    .busy_o(carrier_busy), .error_o(carrier_error),
    .written_i(written_q), .sample_address_o(carrier_address), .sample_i(sample),
    .weight_valid_o(carrier_valid), .weight_index_o(carrier_index), .weight_o(carrier_weight),
    .measuring_o(measuring), .read_index_o(measured_index), .read_weight_i(trained)
  );

  classic_trainer u_classic_trainer (
    .clk_i, .rst_i(restart_q || !classic_q),
    .spacing_i(spacing_q), .buffer_i(buffer_q), .cycles_i(cycles_q),
    .busy_o(classic_busy), .error_o(classic_error),
    .write_gaussian_i(write_gaussian), .write_step_i(write_step),
    .table_address_i(address_i[8:2]), .table_data_i(write_data_i[16:0]),
    .written_i(written_q), .sample_address_o(classic_address), .sample_i(sample),
    .weight_valid_o(classic_valid), .weight_index_o(classic_index), .weight_o(classic_weight)
  );

  ram #(.Width(25), .AddressBits(9)) u_trained (
    .clk_write_i(clk_i), .write_i(carrier_valid || classic_valid),
    .write_address_i(classic_q ? classic_index : carrier_index),
    .write_data_i(classic_q ? {{5{classic_weight[19]}}, classic_weight} : carrier_weight),
    .clk_read_i(clk_i), .read_address_i(measuring ? measured_index : address_i[10:2]),
    .read_data_o(trained)
  );

  assign training_o = carrier_busy || classic_busy;

  synthesiser u_synthesiser (
    .clk_i, .rst_i(restart_q), .music_i(music_q), .classic_i(classic_q), .spacing_i(spacing_q),
    .start_i(command && write_data_i[reg_pkg::COMMAND_SYNTHESISE]), .busy_o(synthesising_o),
    .write_weight_i(write_i && (address_i & reg_pkg::WEIGHTS_MASK) == reg_pkg::WEIGHTS),
    .write_gaussian_i(write_gaussian), .address_i(address_i[11:2]), .data_i(write_data_i[24:0]),
    .sample_o(synthesised)
  );

  always_comb begin
    read_data_o = '0;
    if (address_i == reg_pkg::ERROR) read_data_o = classic_q ? classic_error : carrier_error;
    if ((address_i & reg_pkg::TRAINED_MASK) == reg_pkg::TRAINED) begin
      read_data_o = {{7{trained[24]}}, trained};
    end
    if ((address_i & reg_pkg::BLOCK_MASK) == reg_pkg::BLOCK) begin
      read_data_o = {{7{synthesised[24]}}, synthesised};
    end
  end
endmodule
