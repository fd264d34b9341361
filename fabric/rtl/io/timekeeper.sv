// The microsecond counter, the alarm, the radio's timestamp and the interrupt line.
module timekeeper (
  input  logic        clk_i,
  input  logic        rst_i,
  input  logic        microsecond_i,
  output logic [31:0] time_o,

  input  logic        write_i,
  input  logic [15:0] address_i,
  input  logic [31:0] write_data_i,
  output logic [31:0] read_data_o,

  input  logic        radio_int_ni,
  output logic        irq_o
);
  logic [63:0] time_q;
  logic [31:0] alarm_q, radio_time_q;
  logic [1:0] sources, enabled_q;
  logic radio_int_n, radio_q, due_q;

  synchroniser u_radio_int (.clk_i, .data_i(radio_int_ni), .data_o(radio_int_n));

  assign time_o = time_q[31:0];

  always_comb begin
    sources[reg_pkg::INTERRUPTS_ALARM] = due_q;
    sources[reg_pkg::INTERRUPTS_RADIO] = radio_q;
  end

  always_ff @(posedge clk_i) begin
    if (microsecond_i) time_q <= time_q + 1'b1;
    due_q <= time_o - alarm_q < 32'h8000_0000;
    radio_q <= !radio_int_n;
    if (!radio_int_n && !radio_q) radio_time_q <= time_o;
    irq_o <= (sources & enabled_q) != '0;
    if (write_i && address_i == reg_pkg::ALARM) alarm_q <= write_data_i;
    if (write_i && address_i == reg_pkg::INTERRUPTS) enabled_q <= write_data_i[1:0];
    if (rst_i) {time_q, alarm_q, radio_time_q, enabled_q} <= '0;
  end

  always_comb begin
    case (address_i)
      reg_pkg::TIME_LOW: read_data_o = time_q[31:0];
      reg_pkg::TIME_HIGH: read_data_o = time_q[63:32];
      reg_pkg::INTERRUPTS: read_data_o = 32'(sources);
      reg_pkg::RADIO_TIME: read_data_o = radio_time_q;
      default: read_data_o = '0;
    endcase
  end
endmodule
