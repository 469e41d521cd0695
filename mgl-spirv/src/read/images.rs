//! Texture and image instructions.

use mgl_ir::{
    Dimension, ExprId, ExprKind, ImageType, Lod, ScalarKind, StatementKind, Storage, Texel, Texture, TextureOp, Type,
};
use rspirv::spirv::{ImageOperands, Op};

use super::words::Instruction;
use super::{Reader, Result, Value};

impl Reader<'_, '_> {
    /// Translates an instruction if it is about an image, and says whether it was.
    pub(super) fn image(&mut self, at: &Instruction) -> Result<bool> {
        if !(Op::SampledImage..=Op::ImageQuerySamples).contains(&at.op) && at.op != Op::ImageTexelPointer {
            return Ok(false);
        }
        let (b, source) = (self.b, self.operand(at, 0)?);
        let ty = b.ty(source);
        let image = ty.as_image().ok_or_else(|| at.error(format!("expected an image, found {ty}")))?;
        let is_storage = matches!(ty, Type::Image(_));
        let query = |op| Texture::new(op, source, None);
        let value = match at.op {
            Op::SampledImage | Op::Image => source,
            Op::ImageTexelPointer => {
                let sample = Some(self.signed(at, 2)?).filter(|_| image.multisampled);
                self.values.insert(at.id, Value::Texel(Texel { sample, ..self.texel(at, image, at.operands.len())? }));
                return Ok(true);
            }
            Op::ImageWrite => {
                let mut components = b.parts(self.vector(at, 2)?);
                components.resize(4, b.int(0));
                let value = b.construct(Type::Vector(image.kind, 4), &components);
                b.push(StatementKind::ImageStore { texel: self.texel(at, image, 3)?, value });
                return Ok(true);
            }
            Op::ImageRead => b.expr(ExprKind::ImageLoad(self.texel(at, image, 2)?)),
            Op::ImageQuerySize if is_storage => b.expr(ExprKind::ImageSize(source)),
            Op::ImageQuerySamples if is_storage => b.expr(ExprKind::ImageSamples(source)),
            Op::ImageQuerySize => b.texture(query(TextureOp::Size)),
            Op::ImageQuerySizeLod => {
                b.texture(Texture { lod: Lod::Level(self.signed(at, 1)?), ..query(TextureOp::Size) })
            }
            Op::ImageQueryLevels => b.texture(query(TextureOp::Levels)),
            Op::ImageQuerySamples => b.texture(query(TextureOp::Samples)),
            Op::ImageQueryLod => {
                let coordinate = self.coordinate(at, image.position_components())?;
                b.texture(Texture::new(TextureOp::QueryLod, source, Some(coordinate)))
            }
            Op::ImageQueryFormat | Op::ImageQueryOrder => return Ok(false),
            _ => b.texture(self.lookup_texture(at, source, image)?),
        };
        let wanted = self.result_type(at)?.rows();
        self.define(at, if wanted < b.ty(value).rows() { b.slice(value, 0, wanted) } else { value }).map(|()| true)
    }

    fn signed(&self, at: &Instruction, index: usize) -> Result<ExprId> {
        Ok(self.with_sign(self.operand(at, index)?, ScalarKind::Int))
    }

    /// The first components of the coordinate operand, which may have more.
    fn coordinate(&self, at: &Instruction, components: u8) -> Result<ExprId> {
        let coordinate = self.with_sign(self.vector(at, 1)?, ScalarKind::Int);
        if self.b.ty(coordinate).rows() < components {
            return at.fail("the coordinate has too few components");
        }
        Ok(self.b.slice(coordinate, 0, components))
    }

    fn texel(&self, at: &Instruction, image: ImageType, mask: usize) -> Result<Texel> {
        let mut optional = Texture::new(TextureOp::Fetch, self.operand(at, 0)?, None);
        self.optional_operands(at, mask, &mut optional)?;
        Ok(Texel {
            image: optional.sampler,
            coordinate: self.coordinate(at, image.texel_components())?,
            sample: optional.sample,
        })
    }

    fn lookup_texture(&self, at: &Instruction, sampler: ExprId, image: ImageType) -> Result<Texture> {
        use Op::*;
        let projects = (ImageSampleProjImplicitLod..=ImageSampleProjDrefExplicitLod).contains(&at.op);
        let compares = matches!(
            at.op,
            ImageSampleDrefImplicitLod
                | ImageSampleDrefExplicitLod
                | ImageSampleProjDrefImplicitLod
                | ImageSampleProjDrefExplicitLod
                | ImageDrefGather
        );
        let op = match at.op {
            ImageFetch => TextureOp::Fetch,
            ImageGather => TextureOp::Gather(self.number(at, 2)?.min(3) as u8),
            ImageDrefGather => TextureOp::Gather(0),
            _ => TextureOp::Sample,
        };
        let components = image.coordinate_components();
        let mut texture = Texture::new(op, sampler, Some(self.coordinate(at, components)?));
        if projects {
            texture.projector = Some(self.b.part(self.coordinate(at, components + 1)?, components.into()));
        }
        if compares {
            texture.compare = Some(self.operand(at, 2)?);
        }
        self.optional_operands(at, 2 + usize::from(compares || at.op == ImageGather), &mut texture)?;
        if matches!(image.dimension, Dimension::Rect | Dimension::Buffer) && matches!(texture.lod, Lod::Level(_)) {
            texture.lod = Lod::Implicit;
        }
        // In SPIR-V the instruction says whether to compare, and in GL the uniform's type does.
        let mut module = self.b.module();
        if let Some(root) =
            module.root(sampler).filter(|&root| image.shadow != compares && module[root].storage == Storage::Uniform)
        {
            let uniform = &mut module[root].ty;
            if uniform.innermost().is_opaque() {
                *uniform = uniform.with_innermost(Type::Sampler(ImageType { shadow: compares, ..image }));
            }
        }
        Ok(texture)
    }

    fn optional_operands(&self, at: &Instruction, mut index: usize, texture: &mut Texture) -> Result<()> {
        let mask = ImageOperands::from_bits_retain(at.operands.get(index).copied().unwrap_or(0));
        let mut next = || {
            index += 1;
            self.signed(at, index)
        };
        for bit in mask.iter() {
            match bit {
                ImageOperands::BIAS => texture.lod = Lod::Bias(next()?),
                ImageOperands::LOD => texture.lod = Lod::Level(next()?),
                ImageOperands::GRAD => texture.lod = Lod::Gradient(next()?, next()?),
                ImageOperands::CONST_OFFSET | ImageOperands::OFFSET | ImageOperands::CONST_OFFSETS => {
                    texture.offset = Some(next()?)
                }
                ImageOperands::SAMPLE => texture.sample = Some(next()?),
                _ => return at.fail(format!("{bit:?} is not supported")),
            }
        }
        Ok(())
    }
}
