// I2S as the clock master: 64 bit clocks a frame, 16 bits a channel, all divided from MCLK.
//
// A word starts one bit clock after the frame clock changes, and low is the left channel.
module i2s_master (
  input  logic        clk_i,
  input  logic        rst_i,
  // 48 kHz in place of 16 kHz.
  input  logic        fast_i,

  // At the end of each frame, `recorded_o` is complete and `sample_i` is taken for both ears.
  output logic        frame_o,
  output logic [31:0] recorded_o,
  input  logic [15:0] sample_i,

  output logic        bclk_o,
  output logic        lrc_o,
  output logic        data_o,
  input  logic        data_i
);
  logic [2:0] divider_q;
  logic [5:0] bit_q;
  logic [15:0] playing_q, left_q, recording_q;
  logic data_q, toggle, falling;

  assign toggle = divider_q == '0;
  assign falling = toggle && bclk_o;
  assign frame_o = falling && bit_q == 6'd63;
  assign lrc_o = bit_q[5];
  assign recorded_o = {recording_q, left_q};

  always_ff @(posedge clk_i) begin
    data_q <= data_i;
    divider_q <= !toggle ? divider_q - 1'b1 : fast_i ? 3'd1 : 3'd5;
    if (toggle) bclk_o <= !bclk_o;
    if (falling) begin
      bit_q <= bit_q + 1'b1;
      data_o <= !bit_q[4] && playing_q[~bit_q[3:0]];
      // Read at the end of the high phase, when the chip's output has had longest to settle.
      if (bit_q[4:0] <= 5'd16) recording_q <= {recording_q[14:0], data_q};
      if (bit_q == 6'd31) left_q <= recording_q;
      if (frame_o) playing_q <= sample_i;
    end
    if (rst_i) {divider_q, bclk_o, bit_q, data_o, playing_q} <= '0;
  end
endmodule
