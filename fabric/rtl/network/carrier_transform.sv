// Multiplies N numbers by the carriers: output k is sqrt(2/N) times the sum over j of
// input j times cos(pi/N (j + 1/2) (k + 1/2)). It both trains and synthesises.
//
// Eight lanes each sum one output while the inputs stream past, so it takes about N^2 / 8 cycles.
module carrier_transform (
  input  logic               clk_i,
  input  logic               rst_i,
  input  logic               music_i,
  input  logic               start_i,
  output logic               busy_o,

  // Input `input_index_o` is expected one cycle later.
  output logic [8:0]         input_index_o,
  input  logic signed [24:0] input_i,

  output logic               valid_o,
  output logic [8:0]         output_index_o,
  output logic signed [24:0] output_o
);
  localparam int Lanes = 8;
  localparam int Period = 4 * tables_pkg::MUSIC_WEIGHTS;
  // The speech carriers are every third one of the music carriers.
  localparam int SpeechStride = tables_pkg::MUSIC_WEIGHTS / tables_pkg::SPEECH_WEIGHTS;
  // 480 products of 25 and 17 bits, so that no input can wrap a sum.
  localparam int SumBits = 50;
  localparam int Dropped = 20;
  localparam int KeptBits = SumBits - Dropped;

  typedef enum logic [2:0] {Idle, Prepare, Sum, Flush, Drain} state_e;

  state_e state_q;
  logic [8:0] last_index;
  logic [5:0] group_q;
  logic [2:0] lane_q, summing_q, draining_q;
  logic signed [24:0] input_q;

  assign last_index = 9'((music_i ? tables_pkg::MUSIC_WEIGHTS : tables_pkg::SPEECH_WEIGHTS) - 1);
  assign busy_o = state_q != Idle || draining_q != '0 || valid_o;

  always_ff @(posedge clk_i) begin
    unique case (state_q)
      Prepare: begin
        state_q <= Sum;
        input_index_o <= '0;
        lane_q <= '0;
      end
      Sum: begin
        if (input_index_o == last_index) state_q <= Flush;
        input_index_o <= input_index_o + 1'b1;
      end
      Flush: if (summing_q == '0) state_q <= Drain;
      Drain: begin
        lane_q <= lane_q + 1'b1;
        if (lane_q == 3'(Lanes - 1)) begin
          state_q <= {group_q, lane_q} == last_index ? Idle : Prepare;
          group_q <= group_q + 1'b1;
        end
      end
      default: begin
        if (start_i) state_q <= Prepare;
        group_q <= '0;
      end
    endcase
    summing_q <= {summing_q[1:0], state_q == Sum};
    {valid_o, draining_q} <= {draining_q, state_q == Drain};
    if (rst_i) begin
      state_q <= Idle;
      summing_q <= '0;
      {valid_o, draining_q} <= '0;
    end
  end

  // Output k steps through the table by stride (2k + 1), starting half a step in.
  logic [9:0] first_step_q;
  (* mem2reg *) logic [10:0] phase_q[Lanes];
  (* mem2reg *) logic signed [17:0] cosine[Lanes];
  (* mem2reg *) logic [KeptBits-1:0] kept[Lanes];

  always_ff @(posedge clk_i) begin
    input_q <= input_i;
    if (state_q == Idle) begin
      first_step_q <= 10'(music_i ? 1 : SpeechStride);
    end else if (state_q == Prepare) begin
      first_step_q <= first_step_q + 10'(music_i ? 2 * Lanes : 2 * Lanes * SpeechStride);
    end
  end

  for (genvar lane = 0; lane < Lanes; lane++) begin : gen_lane
    logic [9:0] step_d, step_q;
    logic [11:0] advanced;
    logic [10:0] lane_phase_q;
    logic signed [17:0] cosine_q;
    logic signed [42:0] product_q;
    logic signed [SumBits-1:0] sum_q;

    assign step_d = first_step_q + 10'(music_i ? 2 * lane : 2 * lane * SpeechStride);
    assign advanced = 12'(lane_phase_q) + 12'(step_q);

    always_ff @(posedge clk_i) begin
      if (state_q == Prepare) begin
        step_q <= step_d;
        lane_phase_q <= 11'(step_d[9:1]);
        sum_q <= SumBits'(1) << (Dropped - 1);
      end else if (state_q != Idle) begin
        lane_phase_q <= 11'(advanced >= 12'(Period) ? advanced - 12'(Period) : advanced);
        if (summing_q[2]) sum_q <= sum_q + SumBits'(product_q);
      end
      if (busy_o) begin
        cosine_q <= cosine[lane];
        product_q <= input_q * cosine_q;
      end
    end

    assign phase_q[lane] = lane_phase_q;
    assign kept[lane] = sum_q[SumBits-1:Dropped];
  end

  for (genvar lane = 0; lane < Lanes; lane += 2) begin : gen_table
    cosine_rom u_cosines (
      .clk_i, .enable_i(state_q == Sum),
      .index_a_i(phase_q[lane]), .cosine_a_o(cosine[lane]),
      .index_b_i(phase_q[lane+1]), .cosine_b_o(cosine[lane+1])
    );
  end

  // The sums leave one a cycle, through one multiplier for the scale.
  logic [KeptBits-1:0] drained_q;
  logic signed [24:0] unscaled_d, unscaled_q, output_d;
  logic signed [17:0] scale;
  logic signed [42:0] scaled_q;

  assign scale = 18'(music_i ? tables_pkg::MUSIC_SCALE : tables_pkg::SPEECH_SCALE);

  saturator #(.InBits(KeptBits), .OutBits(25)) u_sum (.value_i(drained_q), .value_o(unscaled_d));
  saturator #(.InBits(27), .OutBits(25)) u_output (
    .value_i(27'((scaled_q + 43'sh8000) >>> 16)), .value_o(output_d)
  );

  always_ff @(posedge clk_i) begin
    if (busy_o) begin
      drained_q <= kept[lane_q];
      unscaled_q <= unscaled_d;
      scaled_q <= unscaled_q * scale;
      output_o <= output_d;
      if (valid_o) output_index_o <= output_index_o + 1'b1;
    end else begin
      output_index_o <= '0;
    end
  end
endmodule
