// A FIFO between two clock domains. Both sides must be reset together.
//
// A push when it is full and a pop when it is empty are ignored. The oldest word is on `data_o`
// from the second cycle after a pop.
module async_fifo #(
  parameter int Width = 8,
  parameter int AddressBits = 4
) (
  input  logic                 clk_write_i,
  input  logic                 rst_write_i,
  input  logic                 push_i,
  input  logic [Width-1:0]     data_i,
  output logic [AddressBits:0] write_level_o,
  output logic                 full_o,

  input  logic                 clk_read_i,
  input  logic                 rst_read_i,
  input  logic                 pop_i,
  output logic [Width-1:0]     data_o,
  output logic [AddressBits:0] read_level_o,
  output logic                 empty_o
);
  logic [AddressBits:0] pushed, popped, pushed_seen, popped_seen;

  // While one side is in reset, its view of the other's counter may be stale.
  assign write_level_o = rst_write_i ? '0 : pushed - popped_seen;
  assign read_level_o = rst_read_i ? '0 : pushed_seen - popped;
  assign full_o = write_level_o[AddressBits];
  assign empty_o = read_level_o == '0;

  crossing_counter #(.Width(AddressBits + 1)) u_pushed (
    .clk_i(clk_write_i), .rst_i(rst_write_i), .increment_i(push_i && !full_o), .count_o(pushed),
    .clk_far_i(clk_read_i), .far_count_o(pushed_seen)
  );

  crossing_counter #(.Width(AddressBits + 1)) u_popped (
    .clk_i(clk_read_i), .rst_i(rst_read_i), .increment_i(pop_i && !empty_o), .count_o(popped),
    .clk_far_i(clk_write_i), .far_count_o(popped_seen)
  );

  ram #(.Width(Width), .AddressBits(AddressBits)) u_words (
    .clk_write_i, .write_i(push_i && !full_o), .write_address_i(pushed[AddressBits-1:0]),
    .write_data_i(data_i),
    .clk_read_i, .read_address_i(popped[AddressBits-1:0]), .read_data_o(data_o)
  );
endmodule
