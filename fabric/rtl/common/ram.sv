// A block RAM with one write port and one registered read port.
module ram #(
  parameter int Width = 8,
  parameter int AddressBits = 8
) (
  input  logic                   clk_write_i,
  input  logic                   write_i,
  input  logic [AddressBits-1:0] write_address_i,
  input  logic [Width-1:0]       write_data_i,

  input  logic                   clk_read_i,
  input  logic [AddressBits-1:0] read_address_i,
  output logic [Width-1:0]       read_data_o
);
  // No reader uses a word in the cycle that writes it, so synthesis need not forward it.
  (* ram_style = "block", no_rw_check *) logic [Width-1:0] words[2**AddressBits];

  always_ff @(posedge clk_write_i) begin
    if (write_i) words[write_address_i] <= write_data_i;
  end

  always_ff @(posedge clk_read_i) read_data_o <= words[read_address_i];
endmodule
