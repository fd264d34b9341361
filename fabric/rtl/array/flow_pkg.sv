// The signals and constants of gradient flow. fabric/array/src/paper/chip.rs derives them.
package flow_pkg;
  // A signal is named by a stage and a lane. Lane 0 is the common mode, then its derivative, and
  // lanes 1 and 2 are the x and y gradients. The microphones are +x, -x, +y and -y.
  localparam logic [2:0] Microphone = 3'd0;
  localparam logic [2:0] Mixed = 3'd1;
  localparam logic [2:0] Filtered = 3'd2;
  localparam logic [2:0] Aligned = 3'd3;
  localparam logic [2:0] Gradient = 3'd4;
  localparam logic [2:0] Error = 3'd5;
  localparam logic [2:0] Source = 3'd6;
  localparam logic [2:0] Output = 3'd7;

  localparam int FractionBits = 14;
  localparam logic [17:0] One = 18'd16384;
  localparam logic [17:0] BandPassGain = 18'd8470;
  localparam logic [17:0] BandPassFirst = 18'd14947;
  localparam logic [17:0] BandPassSecond = 18'd557;
  localparam logic [17:0] AlignOuter = -18'd683;
  localparam logic [17:0] AlignInner = 18'd8875;
  localparam logic [17:0] IntegratorPole = 18'd15565;

  localparam int UnmixingStep = 8;
  localparam int ForgettingBits = 10;
  localparam int LevelFallBits = 16;
  localparam int LevelRiseBits = 4;
endpackage
