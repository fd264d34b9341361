// SPI mode 0, most significant bit first, behind the SPI register.
//
// Each phase of the clock lasts 60 ns, as do the margins of the chip select. The MRF24J40 needs 50.
module spi_master (
  input  logic        clk_i,
  input  logic        rst_i,

  input  logic        start_i,
  input  logic [26:0] command_i,
  output logic [31:0] status_o,
  output logic        busy_o,

  output logic        cs_no,
  output logic        sck_o,
  output logic        mosi_o,
  input  logic        miso_i
);
  localparam logic [2:0] PhaseCycles = 3'd6;

  logic [23:0] shift_q;
  logic [4:0] bits_q;
  logic [2:0] timer_q;
  logic [1:0] bytes;
  logic release_q, miso;

  synchroniser u_miso (.clk_i, .data_i(miso_i), .data_o(miso));

  assign bytes = command_i[reg_pkg::SPI_BYTES+:reg_pkg::SPI_BYTES_BITS];
  assign mosi_o = shift_q[23];

  always_ff @(posedge clk_i) begin
    timer_q <= busy_o && timer_q != '0 ? timer_q - 1'b1 : PhaseCycles - 1'b1;
    if (!busy_o) begin
      if (start_i) begin
        busy_o <= 1'b1;
        shift_q <= command_i[reg_pkg::SPI_DATA+:reg_pkg::SPI_DATA_BITS];
        bits_q <= {bytes, 3'd0};
        release_q <= command_i[reg_pkg::SPI_RELEASE];
        if (bytes != '0) cs_no <= 1'b0;
      end
    end else if (timer_q == '0) begin
      if (bits_q == '0) begin
        busy_o <= 1'b0;
        if (release_q) cs_no <= 1'b1;
      end else begin
        sck_o <= !sck_o;
        // The chip's output may take a whole phase to settle, so it is read as the clock falls.
        if (sck_o) begin
          shift_q <= {shift_q[22:0], miso};
          bits_q <= bits_q - 1'b1;
        end
      end
    end
    if (rst_i) {busy_o, sck_o, cs_no} <= 3'b001;
  end

  always_comb begin
    status_o = '0;
    status_o[reg_pkg::SPI_DATA+:reg_pkg::SPI_DATA_BITS] = shift_q;
    status_o[reg_pkg::SPI_BUSY] = busy_o;
  end
endmodule
