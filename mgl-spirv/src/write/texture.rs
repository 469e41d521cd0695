//! Texture and image operations.

use mgl_ir::{Dimension, ExprId, Lod, Scalar, Stage, Texel, Texture, TextureOp, Type};
use rspirv::spirv::{Capability, ImageOperands, Op, Word};

use super::{Result, Writer, refuse};

impl Writer<'_> {
    pub(super) fn texture(&mut self, texture: &Texture, ty: &Type) -> Result<Word> {
        let sampler = texture.sampler;
        let (Some(image), None) = (self.module.ty(sampler).as_image(), texture.projector) else {
            return refuse("a projective lookup was not lowered");
        };
        let has_levels = !image.multisampled && image.dimension != Dimension::Buffer;
        let coordinate = match (texture.op, texture.lod, texture.coordinate) {
            (TextureOp::Size, Lod::Level(level), _) if has_levels => {
                return self.image_query(Op::ImageQuerySizeLod, ty, &[sampler, level]);
            }
            (TextureOp::Size, ..) if has_levels => {
                self.binary.require(Capability::ImageQuery);
                let operands = [self.image(sampler)?, self.uint(0)];
                return Ok(self.compute(Op::ImageQuerySizeLod, ty, &operands));
            }
            (TextureOp::Size, ..) => return self.image_query(Op::ImageQuerySize, ty, &[sampler]),
            (TextureOp::Levels, ..) => return self.image_query(Op::ImageQueryLevels, ty, &[sampler]),
            (TextureOp::Samples, ..) => return self.image_query(Op::ImageQuerySamples, ty, &[sampler]),
            (_, _, Some(coordinate)) => self.value(coordinate)?,
            _ => return refuse("a lookup has no coordinate"),
        };
        let source = if texture.op == TextureOp::Fetch { self.image(sampler)? } else { self.value(sampler)? };
        let mut operands = vec![source, coordinate];
        if texture.op == TextureOp::QueryLod {
            self.binary.require(Capability::ImageQuery);
            return Ok(self.compute(Op::ImageQueryLod, ty, &operands));
        }
        match (texture.compare, texture.op) {
            (Some(compare), _) => operands.push(self.value(compare)?),
            (None, TextureOp::Gather(component)) => operands.push(self.scalar(Scalar::Int(component.into()))),
            _ => {}
        }
        let (mask, optional) = self.optional_operands(texture, has_levels)?;
        let is_explicit = mask.intersects(ImageOperands::LOD | ImageOperands::GRAD);
        if !mask.is_empty() {
            operands.push(mask.bits());
            operands.extend(optional);
        }
        let op = match (texture.op, texture.compare.is_some(), is_explicit) {
            (TextureOp::Fetch, ..) => Op::ImageFetch,
            (TextureOp::Gather(_), false, _) => Op::ImageGather,
            (TextureOp::Gather(_), true, _) => Op::ImageDrefGather,
            (_, false, false) => Op::ImageSampleImplicitLod,
            (_, false, true) => Op::ImageSampleExplicitLod,
            (_, true, false) => Op::ImageSampleDrefImplicitLod,
            (_, true, true) => Op::ImageSampleDrefExplicitLod,
        };
        Ok(self.compute(op, ty, &operands))
    }

    fn optional_operands(&mut self, texture: &Texture, has_levels: bool) -> Result<(ImageOperands, Vec<Word>)> {
        let has_derivatives = self.module.stage == Stage::Fragment;
        let (mut mask, mut operands) = match (texture.lod, texture.op) {
            _ if !has_levels => (ImageOperands::empty(), vec![]),
            (Lod::Bias(bias), _) if has_derivatives => (ImageOperands::BIAS, vec![self.value(bias)?]),
            (Lod::Bias(level) | Lod::Level(level), _) => (ImageOperands::LOD, vec![self.value(level)?]),
            (Lod::Gradient(x, y), _) => (ImageOperands::GRAD, self.values(&[x, y])?.to_vec()),
            (Lod::Implicit, TextureOp::Sample) if !has_derivatives => {
                (ImageOperands::LOD, vec![self.scalar(Scalar::Float(0.0))])
            }
            (Lod::Implicit, TextureOp::Fetch) => (ImageOperands::LOD, vec![self.scalar(Scalar::Int(0))]),
            (Lod::Implicit, _) => (ImageOperands::empty(), vec![]),
        };
        if let Some(offset) = texture.offset {
            let is_four = self.module.ty(offset).is_array();
            let (bit, value) = match self.module.evaluate(offset) {
                Some(offsets) if is_four => (ImageOperands::CONST_OFFSETS, self.constant(&offsets)),
                Some(offset) => (ImageOperands::CONST_OFFSET, self.constant(&offset)),
                None if !is_four && matches!(texture.op, TextureOp::Gather(_)) => {
                    (ImageOperands::OFFSET, self.value(offset)?)
                }
                None => return refuse("a texel offset that is not constant was not lowered"),
            };
            if bit != ImageOperands::CONST_OFFSET {
                self.binary.require(Capability::ImageGatherExtended);
            }
            mask |= bit;
            operands.push(value);
        }
        if let Some(sample) = texture.sample {
            mask |= ImageOperands::SAMPLE;
            operands.push(self.value(sample)?);
        }
        Ok((mask, operands))
    }

    /// An image, or the image of a sampler.
    fn image(&mut self, expr: ExprId) -> Result<Word> {
        let value = self.value(expr)?;
        Ok(match *self.module.ty(expr) {
            Type::Sampler(image) if image.dimension != Dimension::Buffer => {
                let ty = self.image_type(image, false, None);
                self.emit_typed(Op::Image, ty, &[value])
            }
            _ => value,
        })
    }

    /// Asks something of the image that is the first operand.
    pub(super) fn image_query(&mut self, op: Op, ty: &Type, operands: &[ExprId]) -> Result<Word> {
        self.binary.require(Capability::ImageQuery);
        let mut values = self.values(operands)?;
        values[0] = self.image(operands[0])?;
        Ok(self.compute(op, ty, &values))
    }

    fn texel_operands(&mut self, texel: Texel, value: Option<ExprId>, formatless: Capability) -> Result<Vec<Word>> {
        let image = self.place(texel.image)?;
        if image.format.is_none() {
            self.binary.require(formatless);
        }
        let mut operands = vec![self.load(&image), self.value(texel.coordinate)?];
        operands.extend(self.values(value.as_slice())?);
        if let Some(sample) = texel.sample {
            operands.extend([ImageOperands::SAMPLE.bits(), self.value(sample)?]);
        }
        Ok(operands)
    }

    pub(super) fn image_load(&mut self, texel: Texel, ty: &Type) -> Result<Word> {
        let operands = self.texel_operands(texel, None, Capability::StorageImageReadWithoutFormat)?;
        Ok(self.compute(Op::ImageRead, ty, &operands))
    }

    pub(super) fn image_store(&mut self, texel: Texel, value: ExprId) -> Result<()> {
        let operands = self.texel_operands(texel, Some(value), Capability::StorageImageWriteWithoutFormat)?;
        self.emit(Op::ImageWrite, &operands);
        Ok(())
    }
}
