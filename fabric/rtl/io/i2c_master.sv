// An I2C master at 100 kHz, behind the I2C register. It only ever pulls its lines low.
//
// A bit has four quarters. A start is a one, and a stop a zero, after which SDA changes.
//
//   quarter   0     1      2     3     4     5
//   SCL       low   low    high  high  high  high
//   SDA       held  bit    bit   bit   (start and stop only: the opposite)
module i2c_master (
  input  logic        clk_i,
  input  logic        rst_i,

  input  logic        start_i,
  input  logic [10:0] command_i,
  output logic [31:0] status_o,
  output logic        busy_o,

  output logic        scl_low_o,
  input  logic        scl_i,
  output logic        sda_low_o,
  input  logic        sda_i
);
  localparam logic [7:0] QuarterCycles = 8'(reg_pkg::CLOCK_HZ / 400_000);

  logic [8:0] shift_q;
  logic [7:0] timer_q;
  logic [3:0] bits_q;
  logic [2:0] quarter_q;
  logic starting_q, stopping_q, stuck_q, scl, sda;

  synchroniser #(.Width(2)) u_lines (.clk_i, .data_i({scl_i, sda_i}), .data_o({scl, sda}));

  always_ff @(posedge clk_i) begin
    timer_q <= busy_o && timer_q != '0 ? timer_q - 1'b1 : QuarterCycles - 1'b1;
    if (!busy_o) begin
      if (start_i) begin
        {busy_o, scl_low_o, stuck_q} <= 3'b110;
        quarter_q <= '0;
        bits_q <= 4'd9;
        shift_q <= {
          command_i[reg_pkg::I2C_DATA+:reg_pkg::I2C_DATA_BITS], command_i[reg_pkg::I2C_NACK]
        };
        starting_q <= command_i[reg_pkg::I2C_START];
        stopping_q <= command_i[reg_pkg::I2C_STOP];
      end
    end else if (timer_q == '0) begin
      quarter_q <= quarter_q + 1'b1;
      case (quarter_q)
        3'd0: sda_low_o <= !starting_q && (stopping_q || !shift_q[8]);
        3'd1: scl_low_o <= 1'b0;
        3'd3: begin
          if (!scl || (starting_q && !sda)) stuck_q <= 1'b1;
          if (starting_q || stopping_q) begin
            sda_low_o <= starting_q;
          end else begin
            shift_q <= {shift_q[7:0], sda};
            bits_q <= bits_q - 1'b1;
            quarter_q <= '0;
            busy_o <= bits_q != 4'd1;
            scl_low_o <= bits_q != 4'd1;
          end
        end
        3'd5: busy_o <= 1'b0;
        default: ;
      endcase
    end
    if (rst_i) {busy_o, scl_low_o, sda_low_o, stuck_q} <= '0;
  end

  always_comb begin
    status_o = '0;
    status_o[reg_pkg::I2C_NACK] = shift_q[0];
    status_o[reg_pkg::I2C_DATA+:reg_pkg::I2C_DATA_BITS] = shift_q[8:1];
    status_o[reg_pkg::I2C_STUCK] = stuck_q;
    status_o[reg_pkg::I2C_BUSY] = busy_o;
  end
endmodule
