// Lists the taps that join a block to its folded frame, two for each folded number.
//
// With H half the overlap, folded number j takes sample N + H - 1 - j of the block, negated. The
// H numbers at either end first take that sample's mirror image in the overlap too.
module fold_taps (
  input  logic               clk_i,
  input  logic               rst_i,
  input  logic               music_i,
  input  logic               start_i,
  output logic               busy_o,

  output logic               valid_o,
  output logic               second_o,
  // Low for the mirror tap of a number that has none.
  output logic               present_o,
  output logic [8:0]         folded_index_o,
  output logic [9:0]         block_index_o,
  // The tap's window and sign, one cycle after its indices. Zero if it is not present.
  output logic signed [17:0] window_o
);
  localparam int MusicHalf = tables_pkg::MUSIC_OVERLAP / 2;
  localparam int SpeechHalf = tables_pkg::SPEECH_OVERLAP / 2;
  localparam logic [7:0] Flat = 8'hfe, Absent = 8'hff;

  // The speech window from 0, the music window from 128, then one and zero.
  (* rom_style = "block" *) logic [17:0] windows[256];

  initial begin
    for (int i = 0; i < 256; i++) windows[i] = '0;
    for (int i = 0; i < 2 * SpeechHalf; i++) windows[i] = tables_pkg::SPEECH_WINDOW[18*i+:18];
    for (int i = 0; i < 2 * MusicHalf; i++) windows[128+i] = tables_pkg::MUSIC_WINDOW[18*i+:18];
    windows[Flat] = 18'h10000;
  end

  logic running_q, second_q, at_start, at_end;
  // Folded numbers before and after this one.
  logic [8:0] before_q, after_q;
  logic [9:0] size, half;
  logic [6:0] from_end, slope;
  logic [7:0] entry_q;
  logic [1:0] positive_q;
  logic [17:0] window_q;

  assign size = 10'(music_i ? tables_pkg::MUSIC_WEIGHTS : tables_pkg::SPEECH_WEIGHTS);
  assign half = 10'(music_i ? MusicHalf : SpeechHalf);
  assign at_start = 10'(before_q) < half;
  assign at_end = 10'(after_q) < half;
  assign from_end = at_start ? before_q[6:0] : after_q[6:0];
  assign slope = half[6:0] + (second_q ? from_end : ~from_end);
  assign busy_o = running_q || valid_o;

  always_ff @(posedge clk_i) begin
    valid_o <= running_q;
    if (!running_q) begin
      running_q <= start_i;
      second_q <= 1'b0;
      before_q <= '0;
      after_q <= 9'(size - 1'b1);
    end else begin
      second_q <= !second_q;
      if (second_q) begin
        running_q <= after_q != '0;
        before_q <= before_q + 1'b1;
        after_q <= after_q - 1'b1;
      end
    end
    if (rst_i) {running_q, valid_o} <= '0;
  end

  always_ff @(posedge clk_i) begin
    if (busy_o) begin
      second_o <= second_q;
      present_o <= second_q || at_start || at_end;
      folded_index_o <= before_q;
      if (second_q) block_index_o <= half + 10'(after_q);
      else if (at_start) block_index_o <= size + half + 10'(before_q);
      else block_index_o <= half - 10'(after_q) - 1'b1;
      entry_q <= at_start || at_end ? {music_i, slope} : second_q ? Flat : Absent;
      positive_q <= {positive_q[0], !second_q && at_end};
      window_q <= windows[entry_q];
    end
  end

  assign window_o = positive_q[1] ? window_q : -window_q;
endmodule
