// Turns AXI4-Lite transactions into single accesses to the registers, one at a time.
//
// The address is steady for a cycle before `read_o` or `write_o` pulses, which gives a block RAM
// time to answer. Every transaction is answered in four cycles, whatever the blocks are doing.
module axi_lite_port (
  input  logic        clk_i,
  input  logic        rst_i,

  input  logic        awvalid_i,
  output logic        awready_o,
  input  logic [15:0] awaddr_i,
  input  logic        wvalid_i,
  output logic        wready_o,
  input  logic [31:0] wdata_i,
  input  logic [3:0]  wstrb_i,
  output logic        bvalid_o,
  input  logic        bready_i,
  output logic [1:0]  bresp_o,
  input  logic        arvalid_i,
  output logic        arready_o,
  input  logic [15:0] araddr_i,
  output logic        rvalid_o,
  input  logic        rready_i,
  output logic [31:0] rdata_o,
  output logic [1:0]  rresp_o,

  output logic        read_o,
  output logic        write_o,
  output logic [15:0] address_o,
  output logic [31:0] write_data_o,
  input  logic [31:0] read_data_i
);
  localparam logic [1:0] Okay = 2'b00, SlaveError = 2'b10, DecodeError = 2'b11;

  typedef enum logic [1:0] {Idle, Decode, Access, Respond} state_e;

  state_e state_q;
  logic writing_q, whole_q, take_write, readable, writable, allowed;
  logic [1:0] response_q;

  // Reads and writes take turns when both wait.
  assign take_write = awvalid_i && wvalid_i && !(arvalid_i && writing_q);

  register_decoder u_decoder (.address_i(address_o), .readable_o(readable), .writable_o(writable));

  assign allowed = writing_q ? writable && whole_q : readable;

  always_ff @(posedge clk_i) begin
    read_o <= 1'b0;
    write_o <= 1'b0;
    unique case (state_q)
      Idle: if (take_write || arvalid_i) begin
        state_q <= Decode;
        writing_q <= take_write;
        address_o <= take_write ? awaddr_i : araddr_i;
        write_data_o <= wdata_i;
        whole_q <= &wstrb_i;
      end
      Decode: begin
        state_q <= Access;
        read_o <= allowed && !writing_q;
        write_o <= allowed && writing_q;
        response_q <= allowed ? Okay : readable || writable ? SlaveError : DecodeError;
      end
      Access: begin
        state_q <= Respond;
        rdata_o <= read_o ? read_data_i : '0;
      end
      Respond: if (writing_q ? bready_i : rready_i) state_q <= Idle;
    endcase
    if (rst_i) begin
      state_q <= Idle;
      writing_q <= 1'b0;
      read_o <= 1'b0;
      write_o <= 1'b0;
    end
  end

  assign awready_o = state_q == Decode && writing_q;
  assign wready_o = awready_o;
  assign arready_o = state_q == Decode && !writing_q;
  assign bvalid_o = state_q == Respond && writing_q;
  assign rvalid_o = state_q == Respond && !writing_q;
  assign bresp_o = response_q;
  assign rresp_o = response_q;
endmodule
