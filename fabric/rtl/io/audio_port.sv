// The I2S lines of the audio chip and the microphone array, with a FIFO each way between MCLK and
// the bus clock. All that one frame recorded shares one entry, and so one timestamp.
module audio_port (
  input  logic        clk_i,
  input  logic        rst_i,
  input  logic [31:0] time_i,

  input  logic        read_i,
  input  logic        write_i,
  input  logic [15:0] address_i,
  input  logic [19:0] write_data_i,
  output logic [31:0] read_data_o,

  input  logic        clk_audio_i,
  output logic        bclk_o,
  output logic        lrc_o,
  output logic        pbdat_o,
  input  logic        recdat_i,
  // The microphones along x, then those along y. On each line the positive one is on the left.
  input  logic [1:0]  array_data_i
);
  localparam int AddressBits = $clog2(reg_pkg::FIFO_SAMPLES);

  logic run_q, fast_q, loop_q;
  logic [16:0] gain_q;

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      {run_q, fast_q, loop_q, gain_q} <= '0;
    end else if (write_i && address_i == reg_pkg::AUDIO) begin
      run_q <= write_data_i[reg_pkg::AUDIO_RUN];
      fast_q <= write_data_i[reg_pkg::AUDIO_FAST];
      loop_q <= write_data_i[reg_pkg::AUDIO_LOOP];
      gain_q <= write_data_i[reg_pkg::AUDIO_GRADIENT+:reg_pkg::AUDIO_GRADIENT_BITS];
    end
  end

  // The audio side. A stop is its reset. Events cross to the bus side as changes of a level.
  logic audio_run, audio_fast, audio_loop, falling, frame, capture_full, playback_empty;
  logic [2:0] events_q;
  logic [5:0] frame_bit;
  logic [15:0] playback;
  logic [2*16-1:0] jack, captured_jack;
  logic [4*24-1:0] microphones, captured_microphones;
  logic [3*25-1:0] separated, captured_separated;
  logic [8*8-1:0] weights, captured_weights;
  logic [16:0] audio_gain;

  synchroniser #(.Width(3 + 17)) u_settings (
    .clk_i(clk_audio_i), .data_i({run_q, fast_q, loop_q, gain_q}),
    .data_o({audio_run, audio_fast, audio_loop, audio_gain})
  );

  i2s_master u_i2s (
    .clk_i(clk_audio_i), .rst_i(!audio_run), .fast_i(audio_fast),
    .falling_o(falling), .bit_o(frame_bit), .frame_o(frame),
    .sample_i(playback_empty ? 16'd0 : playback), .bclk_o, .lrc_o, .data_o(pbdat_o)
  );

  i2s_receiver #(.Bits(16)) u_jack (
    .clk_i(clk_audio_i), .falling_i(falling), .bit_i(frame_bit),
    .data_i(audio_loop ? pbdat_o : recdat_i), .words_o(jack)
  );

  for (genvar axis = 0; axis < 2; axis++) begin : gen_axis
    i2s_receiver #(.Bits(24)) u_pair (
      .clk_i(clk_audio_i), .falling_i(falling), .bit_i(frame_bit),
      .data_i(array_data_i[axis]), .words_o(microphones[48*axis+:48])
    );
  end

  gradient_flow u_flow (
    .clk_i(clk_audio_i), .rst_i(!audio_run), .gain_i(audio_gain),
    .start_i(frame && audio_gain != '0), .microphones_i(microphones),
    .outputs_o(separated), .weights_o(weights)
  );

  always_ff @(posedge clk_audio_i) begin
    if (!audio_run) events_q <= '0;
    else if (frame) events_q <= events_q ^ {1'b1, capture_full, playback_empty};
  end

  // The bus side stays in reset until the audio side has left it.
  logic running, stopped, read_levels, write_playback, capture_empty, playback_full;
  logic sampled, overrun, underrun, overrun_q, underrun_q, overflow_q;
  logic [2:0] events, events_seen_q;
  logic [31:0] sampled_at_q, reported_at_q;
  logic [AddressBits:0] capture_level, playback_level, unused_capture_level, unused_playback_level;

  synchroniser #(.Width(4)) u_events (
    .clk_i, .data_i({audio_run, events_q}), .data_o({running, events})
  );

  assign stopped = !run_q || !running;
  assign {sampled, overrun, underrun} = events ^ events_seen_q;
  assign read_levels = read_i && address_i == reg_pkg::LEVELS;
  assign write_playback = write_i && address_i == reg_pkg::PLAYBACK;

  always_ff @(posedge clk_i) begin
    events_seen_q <= events;
    if (stopped || sampled) sampled_at_q <= time_i;
    if (read_levels) reported_at_q <= sampled_at_q;
    overrun_q <= !stopped && (overrun || (overrun_q && !read_levels));
    underrun_q <= !stopped && (underrun || (underrun_q && !read_levels));
    overflow_q <= !stopped && ((write_playback && playback_full) || (overflow_q && !read_levels));
  end

  async_fifo #(.Width(8 * 8 + 3 * 25 + 4 * 24 + 2 * 16), .AddressBits(AddressBits)) u_capture (
    .clk_write_i(clk_audio_i), .rst_write_i(!audio_run), .push_i(frame),
    .data_i({weights, separated, microphones, jack}),
    .write_level_o(unused_capture_level), .full_o(capture_full),
    .clk_read_i(clk_i), .rst_read_i(stopped), .pop_i(read_i && address_i == reg_pkg::CAPTURE),
    .data_o({captured_weights, captured_separated, captured_microphones, captured_jack}),
    .read_level_o(capture_level), .empty_o(capture_empty)
  );

  async_fifo #(.Width(16), .AddressBits(AddressBits)) u_playback (
    .clk_write_i(clk_i), .rst_write_i(stopped), .push_i(write_playback),
    .data_i(write_data_i[15:0]),
    .write_level_o(playback_level), .full_o(playback_full),
    .clk_read_i(clk_audio_i), .rst_read_i(!audio_run), .pop_i(frame),
    .data_o(playback), .read_level_o(unused_playback_level), .empty_o(playback_empty)
  );

  always_comb begin
    read_data_o = '0;
    case (address_i)
      reg_pkg::LEVELS: begin
        read_data_o[reg_pkg::LEVELS_CAPTURE+:reg_pkg::LEVELS_CAPTURE_BITS] = capture_level;
        read_data_o[reg_pkg::LEVELS_PLAYBACK+:reg_pkg::LEVELS_PLAYBACK_BITS] = playback_level;
        read_data_o[reg_pkg::LEVELS_OVERRUN] = overrun_q;
        read_data_o[reg_pkg::LEVELS_UNDERRUN] = underrun_q;
        read_data_o[reg_pkg::LEVELS_OVERFLOW] = overflow_q;
      end
      reg_pkg::AUDIO_TIME: read_data_o = reported_at_q;
      reg_pkg::CAPTURE: if (!capture_empty) begin
        read_data_o[reg_pkg::CAPTURE_LEFT+:reg_pkg::CAPTURE_LEFT_BITS] = captured_jack[15:0];
        read_data_o[reg_pkg::CAPTURE_RIGHT+:reg_pkg::CAPTURE_RIGHT_BITS] = captured_jack[31:16];
      end
      default: ;
    endcase
    if (!capture_empty) begin
      for (int n = 0; n < 4; n++) begin
        if (address_i == reg_pkg::MICROPHONES + 16'(4 * n)) begin
          read_data_o = {{8{captured_microphones[24*n+23]}}, captured_microphones[24*n+:24]};
        end
      end
      for (int n = 0; n < 3; n++) begin
        if (address_i == reg_pkg::SEPARATED + 16'(4 * n)) begin
          read_data_o = {{7{captured_separated[25*n+24]}}, captured_separated[25*n+:25]};
        end
      end
      if (address_i == reg_pkg::FLOW_WEIGHTS) read_data_o = captured_weights[31:0];
      if (address_i == reg_pkg::FLOW_WEIGHTS + 16'd4) read_data_o = captured_weights[63:32];
    end
  end
endmodule
