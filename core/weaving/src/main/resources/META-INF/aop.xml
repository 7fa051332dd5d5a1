<aspectj>
  <aspects>
    <aspect name="dev.rookery.internal.weaving.Interception"/>
  </aspects>
  <weaver options="-Xlint:ignore">
    <!-- The library and its dependencies need no weaving, and looking at them would slow the start. -->
    <exclude within="dev.rookery.internal..* AND !dev.rookery.internal.weaving..*"/>
    <exclude within="dev.rookery.scheduling..*"/>
    <exclude within="bftsmart..*"/>
    <exclude within="com.fasterxml..*"/>
    <exclude within="io.netty..*"/>
    <exclude within="org.jctools..*"/>
    <exclude within="org.objectweb.asm..*"/>
    <exclude within="org.slf4j..*"/>
    <exclude within="org.yaml..*"/>
    <exclude within="picocli..*"/>
  </weaver>
</aspectj>
