// The parity of three free-running rings of 3, 5 and 7 inverters, as a source of jitter.
module ring_oscillators (
  input  logic clk_i,
  output logic jitter_o
);
  localparam int Rings = 3;

  logic [Rings-1:0] taps;

  for (genvar ring = 0; ring < Rings; ring++) begin : gen_ring
    localparam int Length = 2 * ring + 3;

    // The loop is the purpose, so Vivado must neither remove nor refuse it.
    (* DONT_TOUCH = "TRUE", ALLOW_COMBINATORIAL_LOOPS = "TRUE" *) logic [Length-1:0] nodes;

    for (genvar stage = 0; stage < Length; stage++) begin : gen_stage
      (* DONT_TOUCH = "TRUE" *)
      LUT1 #(.INIT(2'b01)) u_inverter (.I0(nodes[(stage+1)%Length]), .O(nodes[stage]));
    end

    assign taps[ring] = nodes[0];
  end

  logic [Rings-1:0] sampled;

  synchroniser #(.Width(Rings)) u_sampler (.clk_i, .data_i(taps), .data_o(sampled));

  always_ff @(posedge clk_i) jitter_o <= ^sampled;
endmodule
