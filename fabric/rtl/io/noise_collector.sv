// Gathers a word from a jittering signal. Each bit is the parity of 64 samples.
module noise_collector (
  input  logic        clk_i,
  // Starts on a new word.
  input  logic        rst_i,
  output logic        busy_o,
  output logic [31:0] word_o,

  input  logic        jitter_i
);
  logic [11:0] count_q;
  logic jitter;

  synchroniser u_jitter (.clk_i, .data_i(jitter_i), .data_o(jitter));

  assign busy_o = !count_q[11];

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      count_q <= '0;
    end else if (busy_o) begin
      count_q <= count_q + 1'b1;
      if (count_q[5:0] == '0) word_o <= {word_o[30:0], jitter};
      else word_o[0] <= word_o[0] ^ jitter;
    end
  end
endmodule
