// The I2S clocks and output: 64 bit clocks a frame, all divided from MCLK, and 16 bits a channel.
//
// A word starts one bit clock after the frame clock changes, and low is the left channel.
module i2s_master (
  input  logic        clk_i,
  input  logic        rst_i,
  // 48 kHz in place of 16 kHz.
  input  logic        fast_i,

  // For the receivers: the bit clock falls, which ends bit `bit_o`.
  output logic        falling_o,
  output logic [5:0]  bit_o,
  // At the end of each frame, `sample_i` is taken for both ears.
  output logic        frame_o,
  input  logic [15:0] sample_i,

  output logic        bclk_o,
  output logic        lrc_o,
  output logic        data_o
);
  logic [2:0] divider_q;
  logic [15:0] playing_q;
  logic toggle;

  assign toggle = divider_q == '0;
  assign falling_o = toggle && bclk_o;
  assign frame_o = falling_o && bit_o == 6'd63;
  assign lrc_o = bit_o[5];

  always_ff @(posedge clk_i) begin
    divider_q <= !toggle ? divider_q - 1'b1 : fast_i ? 3'd1 : 3'd5;
    if (toggle) bclk_o <= !bclk_o;
    if (falling_o) begin
      bit_o <= bit_o + 1'b1;
      data_o <= !bit_o[4] && playing_q[~bit_o[3:0]];
      if (frame_o) playing_q <= sample_i;
    end
    if (rst_i) {divider_q, bclk_o, bit_o, data_o, playing_q} <= '0;
  end
endmodule
