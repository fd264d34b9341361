// Lists the two weights over each sample of a `classic` block, and their distances from it.
module classic_taps (
  input  logic       clk_i,
  input  logic       rst_i,
  input  logic [6:0] spacing_i,
  input  logic       start_i,

  output logic       valid_o,
  output logic       second_o,
  // Low where the weight belongs to the frame before or after.
  output logic       present_o,
  output logic [8:0] weight_index_o,
  output logic [6:0] distance_o,
  output logic [9:0] block_index_o
);
  logic [6:0] distance_q;
  logic [8:0] segment_q;
  logic in_overlap, at_segment_end;

  assign in_overlap = block_index_o >= 10'(tables_pkg::MUSIC_WEIGHTS);
  assign at_segment_end = distance_q == spacing_i - 1'b1;
  assign present_o = second_o ? !in_overlap : segment_q != '0;
  assign weight_index_o = second_o ? segment_q : segment_q - 1'b1;
  assign distance_o = second_o ? spacing_i - distance_q : distance_q;

  always_ff @(posedge clk_i) begin
    if (!valid_o) begin
      valid_o <= start_i;
      {second_o, distance_q, segment_q, block_index_o} <= '0;
    end else begin
      second_o <= !second_o;
      if (second_o) begin
        valid_o <= !(in_overlap && at_segment_end);
        block_index_o <= block_index_o + 1'b1;
        distance_q <= at_segment_end ? '0 : distance_q + 1'b1;
        if (at_segment_end) segment_q <= segment_q + 1'b1;
      end
    end
    if (rst_i) valid_o <= 1'b0;
  end
endmodule
