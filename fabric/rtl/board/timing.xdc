# The block design defines the bus clock, and Vivado derives MCLK from it.
set bus [get_clocks clk_fpga_0]
set audio [get_clocks -of_objects [get_pins u_audio_clock/u_mmcm/CLKOUT0]]

# Everything crosses through a synchroniser or a FIFO. The bits of a Gray code must arrive within
# one period of the faster clock.
set_max_delay -datapath_only -from $bus -to $audio 10.0
set_max_delay -datapath_only -from $audio -to $bus 10.0

# The logic times the pins, with 10 ns to spare on SPI and more on I2S and I2C.
set outputs [get_ports {
  bclk_o pblrc_o pbdat_o reclrc_o array_sck_o array_ws_o radio_cs_no radio_sck_o radio_mosi_o
}]
set_max_delay -datapath_only -from [list $bus $audio] -to $outputs 10.0
set_max_delay -datapath_only -from [get_ports {recdat_i array_data_i[*] radio_miso_i}] 10.0

# Nothing waits on these.
set_false_path -from [get_ports {buttons_i[*] switches_i[*] radio_int_ni scl_io sda_io}]
set_false_path -to [get_ports {leds_o[*] mclk_o mute_no radio_reset_no radio_wake_o scl_io sda_io}]
