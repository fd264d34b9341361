// One period of cos(pi (2 index + 1) / 1920), with 16 fraction bits, for two readers.
module cosine_rom (
  input  logic               clk_i,
  input  logic               enable_i,
  input  logic [10:0]        index_a_i,
  output logic signed [17:0] cosine_a_o,
  input  logic [10:0]        index_b_i,
  output logic signed [17:0] cosine_b_o
);
  localparam int Quarter = tables_pkg::MUSIC_WEIGHTS;

  (* rom_style = "block" *) logic [17:0] cosines[4*Quarter];

  initial begin
    for (int i = 0; i < Quarter; i++) begin
      cosines[i] = tables_pkg::COSINES[18*i+:18];
      cosines[2*Quarter-1-i] = -tables_pkg::COSINES[18*i+:18];
      cosines[2*Quarter+i] = -tables_pkg::COSINES[18*i+:18];
      cosines[4*Quarter-1-i] = tables_pkg::COSINES[18*i+:18];
    end
  end

  always_ff @(posedge clk_i) begin
    if (enable_i) begin
      cosine_a_o <= cosines[index_a_i];
      cosine_b_o <= cosines[index_b_i];
    end
  end
endmodule
