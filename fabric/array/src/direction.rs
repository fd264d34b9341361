//! Where a talker is.

/// A direction as seen from the array.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Direction {
    /// Degrees anticlockwise from +x, from -180 to 180.
    pub bearing_deg: f32,
    /// Degrees out of the plane. A flat array cannot tell above from below, and reports above.
    pub elevation_deg: f32,
}

impl Direction {
    /// The angle between this bearing and `bearing_deg`, from 0 to 180.
    pub fn degrees_from(self, bearing_deg: f32) -> f32 {
        wrap(self.bearing_deg - bearing_deg).abs()
    }

    /// The x and y parts of the unit vector.
    pub(crate) fn cosines(self) -> [f32; 2] {
        let (sin, cos) = libm::sincosf(self.bearing_deg.to_radians());
        let reach = libm::cosf(self.elevation_deg.to_radians());
        [reach * cos, reach * sin]
    }
}

/// The same angle, from -180 to 180 degrees.
pub(crate) fn wrap(degrees: f32) -> f32 {
    degrees - 360.0 * libm::roundf(degrees / 360.0)
}
