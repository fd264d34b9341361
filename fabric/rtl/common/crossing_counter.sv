// A counter that another clock domain can read, a few cycles late.
module crossing_counter #(
  parameter int Width = 2
) (
  input  logic             clk_i,
  input  logic             rst_i,
  input  logic             increment_i,
  output logic [Width-1:0] count_o,

  input  logic             clk_far_i,
  output logic [Width-1:0] far_count_o
);
  logic [Width-1:0] count_d, gray_q, far_gray;

  assign count_d = count_o + 1'b1;

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      count_o <= '0;
      gray_q <= '0;
    end else if (increment_i) begin
      count_o <= count_d;
      gray_q <= count_d ^ (count_d >> 1);
    end
  end

  synchroniser #(.Width(Width)) u_gray (.clk_i(clk_far_i), .data_i(gray_q), .data_o(far_gray));

  // Each binary bit is the parity of the Gray bits from it upwards.
  function automatic logic [Width-1:0] binary(input logic [Width-1:0] gray);
    binary = gray;
    for (int span = 1; span < Width; span = 2 * span) binary = binary ^ (binary >> span);
  endfunction

  always_ff @(posedge clk_far_i) far_count_o <= binary(far_gray);
endmodule
