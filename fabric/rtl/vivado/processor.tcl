# The block design: the processor with Digilent's preset, its GP0 port as AXI4-Lite, one 100 MHz
# clock with its reset, and one interrupt. check/processor_wrapper.sv lists the resulting ports.

create_bd_design processor

create_bd_cell -type ip -vlnv xilinx.com:ip:processing_system7:5.5 ps
apply_bd_automation -rule xilinx.com:bd_rule:processing_system7 \
  -config {make_external "FIXED_IO, DDR" apply_board_preset "1"} [get_bd_cells ps]
set_property -dict {
  CONFIG.PCW_USE_M_AXI_GP0 1
  CONFIG.PCW_EN_CLK0_PORT 1
  CONFIG.PCW_FPGA0_PERIPHERAL_FREQMHZ 100
  CONFIG.PCW_USE_FABRIC_INTERRUPT 1
  CONFIG.PCW_IRQ_F2P_INTR 1
  CONFIG.PCW_UART1_PERIPHERAL_ENABLE 1
  CONFIG.PCW_UART1_UART1_IO {MIO 48 .. 49}
  CONFIG.PCW_UART_PERIPHERAL_FREQMHZ 100
  CONFIG.PCW_QSPI_PERIPHERAL_ENABLE 1
  CONFIG.PCW_SD0_PERIPHERAL_ENABLE 1
} [get_bd_cells ps]

create_bd_cell -type ip -vlnv xilinx.com:ip:proc_sys_reset:5.0 resets
create_bd_cell -type ip -vlnv xilinx.com:ip:axi_protocol_converter:2.1 lite

create_bd_port -dir O -type clk clk
create_bd_port -dir O -from 0 -to 0 -type rst resetn
create_bd_port -dir I -type intr irq
create_bd_intf_port -mode Master -vlnv xilinx.com:interface:aximm_rtl:1.0 AXI
set_property -dict {CONFIG.PROTOCOL AXI4LITE CONFIG.ADDR_WIDTH 32 CONFIG.DATA_WIDTH 32} \
  [get_bd_intf_ports AXI]
set_property CONFIG.ASSOCIATED_BUSIF AXI [get_bd_ports clk]

connect_bd_net [get_bd_pins ps/FCLK_CLK0] [get_bd_ports clk] [get_bd_pins ps/M_AXI_GP0_ACLK] \
  [get_bd_pins lite/aclk] [get_bd_pins resets/slowest_sync_clk]
connect_bd_net [get_bd_pins ps/FCLK_RESET0_N] [get_bd_pins resets/ext_reset_in]
connect_bd_net [get_bd_pins resets/peripheral_aresetn] [get_bd_ports resetn] \
  [get_bd_pins lite/aresetn]
connect_bd_net [get_bd_ports irq] [get_bd_pins ps/IRQ_F2P]
connect_bd_intf_net [get_bd_intf_pins ps/M_AXI_GP0] [get_bd_intf_pins lite/S_AXI]
connect_bd_intf_net [get_bd_intf_pins lite/M_AXI] [get_bd_intf_ports AXI]

assign_bd_address -offset 0x43C00000 -range 64K \
  -target_address_space [get_bd_addr_spaces ps/Data] [get_bd_addr_segs AXI/Reg]

validate_bd_design
save_bd_design
make_wrapper -files [get_files processor.bd] -top -import
